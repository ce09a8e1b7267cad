function _cudaenv_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -l program $_cudaenv_program cudaenv
    command $program[1] complete $words[2..] "$current" 2>/dev/null | string match -r '.+'
    or __fish_complete_path "$current"
end
complete -c cudaenv -e
complete -c cudaenv -f -a '(_cudaenv_complete)'
