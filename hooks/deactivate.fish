# Written by `cudaenv use --conda`; `cudaenv use --conda --unset` removes it. Format 1.
if set -q CUDAENV_STATE; and set -l program (command -s @CUDAENV@ cudaenv)
    $program[1] hook fish conda-leave $fish_pid | source

    # conda may yet overwrite PATH, and the next environment may have no hook to mend it. So
    # cudaenv is asked once more when CONDA_PREFIX changes, which conda does after PATH.
    function _cudaenv_left --on-variable CONDA_PREFIX --inherit-variable program
        functions -e _cudaenv_left
        $program[1] hook fish conda $fish_pid | source
    end
end
