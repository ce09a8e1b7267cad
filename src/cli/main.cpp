#include "base/embedded.hpp"
#include "base/ranges.hpp"
#include "cli/command.hpp"
#include "os/terminal.hpp"

namespace cudaenv {
namespace {

int dispatch(const std::string& name, const Strings& arguments) {
    const Session session;
    if (name == "complete") {
        for (const auto& candidate : completions_for(arguments, session))
            session.print(candidate + '\n');
        return exit_done;
    }
    if (name == "--version" || name == "-V") {
        session.print(format("cudaenv {}\n", program_version()));
        return exit_done;
    }
    const auto* const entry = find_command(name == "--help" || name == "-h" ? "help" : name);
    if (entry == nullptr) {
        const auto meant = closest(
            name, map(command_table(), [](const CommandEntry& e) { return std::string(e.name); }));
        throw UsageError("\"{}\" is not a command{}", printable(name),
                         meant ? format("; did you mean `{}`?", *meant) : "");
    }
    const auto command = entry->make();
    Parser parser(entry->name, entry->summary);
    command->declare(parser);
    if (parser.parse(arguments))
        return command->run(session);
    session.print(parser.help());
    return exit_done;
}

int report(std::string_view message, std::string_view hint, ExitCode code) {
    os::notice(hint.empty() ? std::string(message) : format("{}\n  {}", message, hint));
    return code;
}

int run_program(int argc, char** argv) {
    const std::string name = argc > 1 ? argv[1] : "help";
    try {
        const Strings arguments(argv + std::min(argc, 2), argv + argc);
        return name == "hook" ? run_hook(arguments) : dispatch(name, arguments);
    } catch (const UsageError& error) {
        return report(
            error.what(),
            format("see `cudaenv {}--help`", find_command(name) != nullptr ? name + " " : ""),
            exit_bad_usage);
    } catch (const Error& error) {
        return report(error.what(), error.hint(), exit_failed);
    } catch (const std::exception& error) {
        return report(error.what(), "", exit_failed);
    }
}

/// The hook runs at every prompt, and a tenth of its time would go to setting up and tearing down
/// the globals of CLI11 and iostreams, which it never uses. glibc passes constructors the
/// arguments, and this file is linked first, so the hook can be over before those begin.
[[gnu::constructor]] void run_hook_early(int argc, char** argv) {
    if (argc > 1 && std::string_view(argv[1]) == "hook")
        std::_Exit(run_program(argc, argv));
}

} // namespace
} // namespace cudaenv

int main(int argc, char** argv) {
    return cudaenv::run_program(argc, argv);
}
