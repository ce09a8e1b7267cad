#include "os/process.hpp"

#include "base/log.hpp"
#include "base/ranges.hpp"
#include "os/folders.hpp"
#include "os/terminal.hpp"
#include "os/windows/api.hpp"
#include "os/windows/child.hpp"

#include <atomic>
#include <mutex>

namespace cudaenv::os {
namespace {

using Clock = std::chrono::steady_clock;

constinit std::atomic<bool> was_interrupted = false;

BOOL WINAPI defer_interrupt(DWORD /*event*/) {
    was_interrupted = true;
    return TRUE;
}

Sink into(std::string& text) {
    constexpr std::size_t most_kept = 64 << 20;
    return [&text](std::string_view bytes) {
        if (text.size() < most_kept)
            text += bytes;
    };
}

/// A name may come without its ending. Unlike Windows, this does not look in the working folder.
std::optional<Path> with_ending(const Path& name) {
    const Strings endings{".exe", ".com", ".bat", ".cmd"};
    if (has(endings, lower(name.extension().text())) && is_file(name))
        return name;
    for (const auto& ending : endings)
        if (Path file = name.text() + ending; is_file(file))
            return file;
    return std::nullopt;
}

std::optional<Path> find_in(const Paths& folders, const Path& name) {
    if (name.empty())
        return std::nullopt;
    if (name.has_parent_path())
        return with_ending(name);
    for (const auto& folder : folders)
        if (auto file = with_ending(folder / name))
            return file;
    return std::nullopt;
}

/// So that a missing DLL ends a child that is kept apart, and opens no window.
void set_error_mode_for(const Command& command) {
    SetErrorMode(command.time_limit ? SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX : 0);
}

void run_to_end(const Path& program, const Command& command, Outcome& outcome) {
    const Collector output(into(outcome.output));
    const Collector errors(into(outcome.errors));
    const File nothing = open_handle("//./NUL", GENERIC_READ, OPEN_EXISTING);
    const bool is_apart = command.time_limit.has_value();
    set_error_mode_for(command);
    const Child child(program, command,
                      {is_apart ? handle_of(nothing) : GetStdHandle(STD_INPUT_HANDLE),
                       output.write_end(),
                       is_apart ? errors.write_end() : GetStdHandle(STD_ERROR_HANDLE)});
    const auto deadline = is_apart ? Clock::now() + *command.time_limit : Clock::time_point::max();
    std::optional<int> code;
    while (!code && Clock::now() < deadline && !was_interrupted)
        code = child.wait_briefly();
    outcome.end = code ? Outcome::End::exited : Outcome::End::timed_out;
    outcome.code = code.value_or(0);
}

} // namespace

std::string Outcome::describe() const {
    if (end == End::timed_out)
        return "did not finish within its time limit";
    const auto status = static_cast<DWORD>(code);
    if (status == STATUS_DLL_NOT_FOUND)
        return "did not start, as a DLL that it needs was not found";
    return code < 0 ? format("ended with the status {:#x}", status)
                    : format("exited with code {}", code);
}

Outcome run(const Command& command) {
    const Path program = program_of(command);
    Outcome outcome;
    try {
        run_to_end(program, command, outcome);
    } catch (const Error& error) {
        outcome = {.code = cannot_execute, .errors = error.what()};
        debug("{}", error.what());
    }
    debug("{} {}", program, outcome.describe());
    return outcome;
}

struct Conversation::Partner {
    explicit Partner(const Command& command)
        : time_limit(command.time_limit.value()), output(std::in_place, locked(into(heard.output))),
          errors(std::in_place, locked(into(heard.errors))),
          child(std::in_place, program_of(command), command,
                Child::Streams{handle_of(input.read_end), output.value().write_end(),
                               errors.value().write_end()}) {}

    Sink locked(Sink sink) {
        return [this, sink = std::move(sink)](std::string_view bytes) {
            const std::scoped_lock guard(mutex);
            sink(bytes);
        };
    }

    std::optional<Outcome> take_answer() {
        const std::scoped_lock guard(mutex);
        if (!heard.output.ends_with(end_of_answer))
            return std::nullopt;
        heard.output.pop_back();
        return std::exchange(heard, {});
    }

    /// Kills the child if it has no exit code yet, and reads its streams to their ends.
    Outcome finish(std::optional<int> code) {
        child.reset();
        output.reset();
        errors.reset();
        heard.end = code ? Outcome::End::exited : Outcome::End::timed_out;
        heard.code = code.value_or(0);
        return heard;
    }

    std::chrono::seconds time_limit;
    std::mutex mutex; ///< for `heard`
    Outcome heard;
    Pipe input = Pipe::make();
    std::optional<Collector> output;
    std::optional<Collector> errors;
    std::optional<Child> child;
};

Conversation::Conversation(const Command& command) {
    set_error_mode_for(command);
    partner_ = std::make_unique<Partner>(command);
}

Conversation::~Conversation() {
    partner_->input.write_end.reset();
    const auto deadline = Clock::now() + time_to_leave;
    const auto& child = partner_->child;
    while (child && !child->wait_briefly() && Clock::now() < deadline) {
    }
}

Outcome Conversation::ask(std::string_view line) {
    const auto deadline = Clock::now() + partner_->time_limit;
    partner_->input.write_end.value().write(format("{}\n", line));
    std::optional<int> code;
    while (!code && Clock::now() < deadline && !was_interrupted) {
        code = partner_->child.value().wait_briefly();
        if (auto answer = partner_->take_answer())
            return std::move(*answer);
    }
    return partner_->finish(code);
}

Outcome run_job(const Strings& arguments, const Environment& environment, const JobHooks& hooks) {
    const auto program = find_program(arguments.front(), environment);
    if (!hooks.watch || !program)
        return {.code = replace_process(arguments, environment)};
    std::mutex mutex;
    const auto relay_to = [&](DWORD stream) {
        return [&, stream](std::string_view bytes) {
            const std::scoped_lock guard(mutex);
            DWORD count = 0;
            WriteFile(GetStdHandle(stream), bytes.data(), static_cast<DWORD>(bytes.size()), &count,
                      nullptr);
            hooks.watch(bytes);
        };
    };
    SetConsoleCtrlHandler(defer_interrupt, TRUE); // Ctrl-C is for the program to answer
    const Collector output(relay_to(STD_OUTPUT_HANDLE));
    const Collector errors(relay_to(STD_ERROR_HANDLE));
    const Child child(*program, {.arguments = arguments, .environment = environment, .folder = "."},
                      {GetStdHandle(STD_INPUT_HANDLE), output.write_end(), errors.write_end()});
    while (true)
        if (const auto code = child.wait_briefly())
            return {.code = *code};
}

int end_as(const Outcome& outcome) {
    return outcome.code;
}

bool DeferredInterrupt::has_come() {
    return was_interrupted;
}

DeferredInterrupt::DeferredInterrupt() {
    SetConsoleCtrlHandler(defer_interrupt, TRUE);
}

DeferredInterrupt::~DeferredInterrupt() {
    SetConsoleCtrlHandler(defer_interrupt, FALSE);
    if (was_interrupted)
        ExitProcess(STATUS_CONTROL_C_EXIT);
}

int replace_process(const Strings& arguments, const Environment& environment) {
    const auto program = find_program(arguments.front(), environment);
    if (!program) {
        notice(format("{}: command not found", arguments.front()));
        return not_found;
    }
    try {
        SetConsoleCtrlHandler(defer_interrupt, TRUE); // Ctrl-C is for the program to answer
        const Child child(*program,
                          {.arguments = arguments, .environment = environment, .folder = "."},
                          {GetStdHandle(STD_INPUT_HANDLE), GetStdHandle(STD_OUTPUT_HANDLE),
                           GetStdHandle(STD_ERROR_HANDLE)});
        while (true)
            if (const auto code = child.wait_briefly())
                return *code;
    } catch (const Error& error) {
        notice(error.what());
        return cannot_execute;
    }
}

std::optional<Path> find_program(std::string_view name, const Environment& environment) {
    return find_in(environment.folders("PATH"), name);
}

std::optional<Path> find_trusted_program(std::string_view name, const Environment& environment) {
    auto folders = environment.folders("PATH");
    std::erase_if(folders, std::mem_fn(&Path::is_relative));
    return find_in(folders, name);
}

} // namespace cudaenv::os
