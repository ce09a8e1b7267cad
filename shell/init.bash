# shellcheck shell=bash disable=SC2154 # common.sh sets _cudaenv_program
# `cd project && make` must get the project's toolkit, so the hook follows each change of folder.
# A function that was there before, such as another tool's cd, still runs.
for _cudaenv_name in cd pushd popd; do
    _cudaenv_body=$(declare -f "$_cudaenv_name" || true)
    case $_cudaenv_body in
    *_cudaenv_hook*) continue ;;
    "") eval "function _cudaenv_$_cudaenv_name { builtin $_cudaenv_name \"\$@\"; }" ;;
    *) eval "function _cudaenv_$_cudaenv_body" ;;
    esac
    eval "function $_cudaenv_name { _cudaenv_$_cudaenv_name \"\$@\" && _cudaenv_hook; }"
done
unset _cudaenv_name _cudaenv_body

# First in line, so that prompts see the new toolkit. In an array this edits the first element.
# If PROMPT_COMMAND is exported, it does nothing in shells that lack the function.
case "${PROMPT_COMMAND[*]-}" in
*_cudaenv_hook*) ;;
*) PROMPT_COMMAND="\${_cudaenv_program:+_cudaenv_hook}${PROMPT_COMMAND:+$'\n'$PROMPT_COMMAND}" ;;
esac
