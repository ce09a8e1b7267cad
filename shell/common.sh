# shellcheck shell=sh disable=SC2154 # _cudaenv_shell is set just above this text
_cudaenv_program=@CUDAENV@

# A shell that was started without a PATH does not export its own.
export PATH

_cudaenv_hook() {
    _cudaenv_status=$?
    [ -x "$_cudaenv_program" ] && eval "$("$_cudaenv_program" hook sh prompt $$)"
    return $_cudaenv_status
}

cudaenv() {
    case " $* " in
    " shell "* | " use "*"--shell "*)
        # These change this shell, so they print code for it.
        eval "$(CUDAENV_HOOK=eval:$_cudaenv_shell "$_cudaenv_program" "$@" || echo "(exit $?)")"
        ;;
    *) CUDAENV_HOOK=$_cudaenv_shell "$_cudaenv_program" "$@" ;;
    esac
    _cudaenv_hook
}

# Not as this shell's own, so that its first prompt mends what later start-up lines undo.
eval "$("$_cudaenv_program" hook sh prompt start)"
