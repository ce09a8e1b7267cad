# shellcheck shell=sh
# Written by `cudaenv use --conda`; `cudaenv use --conda --unset` removes it. Format 1.
_cudaenv_leaving=@CUDAENV@
[ -x "$_cudaenv_leaving" ] || _cudaenv_leaving=$(unset -f cudaenv 2>/dev/null; command -v cudaenv) || true
if [ -n "${CUDAENV_STATE-}" ] && [ -x "$_cudaenv_leaving" ]; then
    eval "$("$_cudaenv_leaving" hook sh conda-leave $$)"

    # conda may yet overwrite PATH, and the next environment may have no hook to mend it. The last
    # thing that conda and mamba call is a private function that only runs `hash -r`, so where it
    # exists it is made to ask cudaenv once more.
    for _cudaenv_name in __conda_hashr __mamba_hashr; do
        [ "$(command -v "$_cudaenv_name")" = "$_cudaenv_name" ] || continue
        eval "$_cudaenv_name"'() {
            if [ -x "${_cudaenv_leaving-}" ]; then
                eval "$("$_cudaenv_leaving" hook sh conda $$)"
                unset _cudaenv_leaving
            fi
            \hash -r
        }'
    done
    unset _cudaenv_name
else
    unset _cudaenv_leaving
fi
