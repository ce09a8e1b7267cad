set -g _cudaenv_program @CUDAENV@

function _cudaenv_hook --on-event fish_prompt --on-variable PWD
    # A cd inside a command substitution must not switch the shell around it.
    status is-command-substitution; and return
    test -x $_cudaenv_program; and $_cudaenv_program hook fish prompt $fish_pid | source
end

function cudaenv
    if test "$argv[1]" = shell; or begin; test "$argv[1]" = use; and contains -- --shell $argv; end
        # These change this shell, so they print code for it.
        env CUDAENV_HOOK=eval:fish $_cudaenv_program $argv | source
    else
        env CUDAENV_HOOK=fish $_cudaenv_program $argv
    end
    set -l result $pipestatus[1]
    _cudaenv_hook
    return $result
end

$_cudaenv_program hook fish prompt start | source
