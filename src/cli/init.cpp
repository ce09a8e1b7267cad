#include "activation/rc_file.hpp"
#include "cli/command.hpp"

namespace cudaenv {
namespace {

class Init final : public Command {
    void declare(Parser& parser) override {
        parser.optional("SHELL", shell_, "bash, zsh, fish, tcsh or sh; $SHELL if none is named");
        parser.flag("--install", install_, "Add the hook to the shell's start-up file, once");
        parser.flag("--uninstall", uninstall_, "Take out what --install added");
        parser.flag("--line", line_, "Print the line that --install would add");
    }

    int run(const Session& session) override {
        const auto name = shell_ && shell_ != "-" ? *shell_ : session.environment().value("SHELL");
        if (name.empty() || (install_ && uninstall_))
            throw UsageError("{}", name.empty() ? "name a shell, such as `cudaenv init bash`"
                                                : "choose --install or --uninstall");
        const Shell shell = parse_shell(name);
        if (!install_ && !uninstall_) {
            session.print(line_ ? hook_line(shell) + '\n' : hook_script(shell));
            return exit_done;
        }
        const auto file = rc_file_of(shell, session.environment());
        if (uninstall_)
            session.print(format("{} {}\n",
                                 remove_hook_line(file) ? "took the hook out of"
                                                        : "cudaenv has added nothing to",
                                 file));
        else if (add_hook_line(shell, file))
            session.print(format("added the hook to {}; open a new shell. `cudaenv init {} "
                                 "--uninstall` undoes this\n",
                                 file, shell));
        else
            session.print(format("{} already has the hook\n", file));
        return exit_done;
    }

    Parser::Text shell_;
    bool install_ = false;
    bool uninstall_ = false;
    bool line_ = false;
};

} // namespace

CommandPtr make_init() {
    return std::make_unique<Init>();
}

} // namespace cudaenv
