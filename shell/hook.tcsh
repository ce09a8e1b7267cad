# Sourced at each prompt and change of folder: tcsh has no functions.
set _cudaenv_status = $status
$_cudaenv_program:q hook tcsh prompt $$ | source /dev/stdin
set status = $_cudaenv_status
