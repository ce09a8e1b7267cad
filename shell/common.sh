# shellcheck shell=sh disable=SC2154 # _cudaenv_shell is set just above this text
_cudaenv_program=@CUDAENV@

# PATH is passed by hand, since a shell started without one does not export its own.
_cudaenv_hook() {
    set -- "$?" "${1-$$}"
    if [ -x "$_cudaenv_program" ]; then
        eval "$(PATH=${PATH-} exec "$_cudaenv_program" hook sh prompt "$2")"
    fi
    return "$1"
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

_cudaenv_hook start || true
