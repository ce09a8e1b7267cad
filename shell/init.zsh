typeset -ga precmd_functions chpwd_functions
_cudaenv_update() { _cudaenv_hook || true; }
precmd_functions=(_cudaenv_update ${precmd_functions:#_cudaenv_update})
chpwd_functions=(_cudaenv_update ${chpwd_functions:#_cudaenv_update})
