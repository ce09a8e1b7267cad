#include "base/embedded.hpp"
#include "base/ranges.hpp"
#include "cli/command.hpp"
#include "os/terminal.hpp"

namespace cudaenv {
namespace {

int dispatch(const std::string& name, const Strings& arguments) {
    if (name == "hook")
        return run_hook(arguments);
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

} // namespace
} // namespace cudaenv

int main(int argc, char** argv) {
    using namespace cudaenv;
    const std::string name = argc > 1 ? argv[1] : "help";
    try {
        return dispatch(name, Strings(argv + std::min(argc, 2), argv + argc));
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
