# shellcheck shell=bash disable=SC2154 # common.sh sets _cudaenv_program
# The prompt right after a `cd` has nothing to do. That no other command came between them shows in
# two things: $_ is still cd's last argument, and no child process has ended, which would have
# added to the shell's count of its children's page faults. Where /proc does not say, the hook runs.
_cudaenv_count_faults() {
    local fields=()
    [[ ! -r /proc/$$/stat ]] || IFS=' ' read -ra fields <"/proc/$$/stat"
    _cudaenv_faults=${fields[10]-0}
}

_cudaenv_moved() {
    _cudaenv_hook
    _cudaenv_count_faults
    _cudaenv_last_move="$_cudaenv_faults $1"
}

_cudaenv_hook_at_prompt() {
    local status=$? argument=$_ move=${_cudaenv_last_move-}
    _cudaenv_last_move=
    [[ -z $move ]] || _cudaenv_count_faults
    [[ -n $move && $_cudaenv_faults != 0 && $move == "$_cudaenv_faults $argument" ]] || _cudaenv_hook
    return "$status"
}

# `cd project && make` must get the project's toolkit, so the hook follows each change of folder.
# A function that was there before, such as another tool's cd, still runs.
for _cudaenv_name in cd pushd popd; do
    _cudaenv_body=$(declare -f "$_cudaenv_name" || true)
    case $_cudaenv_body in
    *_cudaenv_moved*) continue ;;
    "") eval "function _cudaenv_$_cudaenv_name { builtin $_cudaenv_name \"\$@\"; }" ;;
    *) eval "function _cudaenv_$_cudaenv_body" ;;
    esac
    eval "function $_cudaenv_name { _cudaenv_$_cudaenv_name \"\$@\" && _cudaenv_moved \"\${*: -1}\"; }"
done
unset _cudaenv_name _cudaenv_body

# First in line, so that prompts see the new toolkit. In an array this edits the first element.
# If PROMPT_COMMAND is exported, it does nothing in shells that lack the function.
case "${PROMPT_COMMAND[*]-}" in
*_cudaenv_hook*) ;;
*) PROMPT_COMMAND="\${_cudaenv_program:+_cudaenv_hook_at_prompt}${PROMPT_COMMAND:+$'\n'$PROMPT_COMMAND}" ;;
esac
