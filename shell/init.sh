# shellcheck shell=sh
# POSIX sh has no prompt hook, so the switch follows `cd` and `cudaenv` only.
cd() {
    command cd "$@" && _cudaenv_hook
}
