#include "activation/reconcile.hpp"
#include "cli/command.hpp"
#include "os/terminal.hpp"

namespace cudaenv {

int run_hook(std::span<const std::string> arguments) {
    if (arguments.size() < 3)
        throw UsageError("`hook` is for the scripts that `cudaenv init` prints");
    const Shell shell = parse_shell(arguments[0]);
    const auto occasion = parse_choice<Occasion, UsageError>(arguments[1], "the occasion");
    const auto environment = Environment::current();
    const auto [changed, notices] =
        reconcile(environment, os::working_folder(environment), occasion, arguments[2]);
    for (const auto& notice : notices)
        os::notice(printable(notice, 2000));
    os::write(os::Stream::output, render(shell, difference(environment, changed)));
    return exit_done;
}

} // namespace cudaenv
