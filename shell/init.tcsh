set _cudaenv_program = @CUDAENV@
set _cudaenv_prefix = @PREFIX@
alias _cudaenv_hook 'if (-x $_cudaenv_program:q) source $_cudaenv_prefix:q/share/cudaenv/hook.tcsh'
alias cudaenv 'source $_cudaenv_prefix:q/share/cudaenv/command.tcsh'
if ("`alias cwdcmd`" !~ *_cudaenv_hook*) alias cwdcmd "_cudaenv_hook; `alias cwdcmd`"
if ("`alias precmd`" !~ *_cudaenv_hook*) alias precmd "_cudaenv_hook; `alias precmd`"
$_cudaenv_program:q hook tcsh prompt start | source /dev/stdin
