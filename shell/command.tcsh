# Sourced by the `cudaenv` alias: tcsh has no functions.
if (" $argv:q " =~ " shell "* || " $argv:q " =~ " use "*"--shell "*) then
    env CUDAENV_HOOK=eval:tcsh $_cudaenv_program:q $argv:q | source /dev/stdin
else
    env CUDAENV_HOOK=tcsh $_cudaenv_program:q $argv:q
endif
source $_cudaenv_prefix:q/share/cudaenv/hook.tcsh
