#include "os/process.hpp"

#include "base/log.hpp"
#include "base/ranges.hpp"
#include "os/folders.hpp"
#include "os/terminal.hpp"
#include "os/windows/api.hpp"
#include "os/windows/command_line.hpp"

#include <atomic>
#include <mutex>
#include <thread>

namespace cudaenv::os {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int cannot_execute = 126;
constexpr int not_found = 127;

constinit std::atomic<bool> was_interrupted = false;

BOOL WINAPI defer_interrupt(DWORD /*event*/) {
    was_interrupted = true;
    return TRUE;
}

std::wstring block_of(const Environment& environment) {
    std::string block;
    for (const auto& [name, value] : environment.variables())
        block += format("{}={}", name, value) + '\0';
    return wide(block + '\0');
}

/// A copy of a handle that a child can inherit.
File inheritable(HANDLE handle) {
    HANDLE copy = nullptr;
    DuplicateHandle(GetCurrentProcess(), handle, GetCurrentProcess(), &copy, 0, TRUE,
                    DUPLICATE_SAME_ACCESS);
    return own(copy, "a stream");
}

using Sink = std::function<void(std::string_view)>;

Sink into(std::string& text) {
    constexpr std::size_t most_kept = 64 << 20;
    return [&text](std::string_view bytes) {
        if (text.size() < most_kept)
            text += bytes;
    };
}

} // namespace

struct Pipe {
    File read_end;
    std::optional<File> write_end;

    static Pipe make() {
        HANDLE read_end = nullptr;
        HANDLE write_end = nullptr;
        if (CreatePipe(&read_end, &write_end, nullptr, 0) == 0)
            throw failure("create", "a pipe");
        return {own(read_end, "a pipe"), own(write_end, "a pipe")};
    }
};

/// A pipe that a thread empties into a sink.
class Collector {
public:
    explicit Collector(Sink sink) {
        Pipe pipe = Pipe::make();
        write_end_.emplace(std::move(pipe.write_end.value()));
        reader_ = std::jthread(collect, std::move(pipe.read_end), std::move(sink));
    }

    HANDLE write_end() const { return handle_of(write_end_.value()); }

private:
    static void collect(const File& pipe, const Sink& sink) {
        std::array<char, 16384> block{};
        for (DWORD count = 0;
             ReadFile(handle_of(pipe), block.data(), block.size(), &count, nullptr) != 0;)
            sink({block.data(), count});
    }

    std::jthread reader_;
    std::optional<File> write_end_; ///< closed first, which lets the reader end
};

/// A process that cannot outlive this one.
class Child {
public:
    /// Input, output and errors.
    using Streams = std::array<HANDLE, 3>;

    Child(const Path& program, const Command& command, const Streams& streams)
        : job_(own(CreateJobObjectW(nullptr, nullptr), "a job")) {
        // What a person's command leaves running is theirs; what a check leaves is ended with it.
        JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
        limits.BasicLimitInformation.LimitFlags =
            JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE |
            (command.time_limit ? 0 : JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK);
        SetInformationJobObject(handle_of(job_), JobObjectExtendedLimitInformation, &limits,
                                sizeof limits);

        const PROCESS_INFORMATION started = start_suspended(program, command, streams);
        process_.emplace(own(started.hProcess, program));
        if (AssignProcessToJobObject(handle_of(job_), started.hProcess) == 0)
            debug("{}", failure("keep hold of", program).what());
        ResumeThread(handle_of(own(started.hThread, program)));
        debug("started process {}: {}", started.dwProcessId,
              join(map(command.arguments, shell_word), " "));
    }

    /// Its exit code, if it ends within a tenth of a second.
    std::optional<int> wait_briefly() const {
        DWORD code = 0;
        if (WaitForSingleObject(handle_of(process_.value()), 100) == WAIT_TIMEOUT)
            return std::nullopt;
        GetExitCodeProcess(handle_of(process_.value()), &code);
        return static_cast<int>(code);
    }

private:
    static PROCESS_INFORMATION start_suspended(const Path& program, const Command& command,
                                               const Streams& streams) {
        const auto invocation = invocation_of(from_working_folder(program), command.arguments);
        auto line = wide(invocation.line);
        auto variables = block_of(command.environment);
        const Path folder =
            command.folder == "/" ? system_folder() : from_working_folder(command.folder);

        // A child inherits every inheritable handle, so another thread's must not be there.
        static std::mutex mutex;
        const std::scoped_lock guard(mutex);
        const auto copies = map(streams, inheritable);
        STARTUPINFOW startup{.cb = sizeof startup,
                             .dwFlags = STARTF_USESTDHANDLES,
                             .hStdInput = handle_of(copies[0]),
                             .hStdOutput = handle_of(copies[1]),
                             .hStdError = handle_of(copies[2])};
        PROCESS_INFORMATION started{};
        if (CreateProcessW(wide(invocation.program.native()).c_str(), line.data(), nullptr, nullptr,
                           TRUE, CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT, variables.data(),
                           wide(folder.native()).c_str(), &startup, &started) == 0)
            throw failure("run", program);
        return started;
    }

    File job_;
    std::optional<File> process_;
};

namespace {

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

Path program_of(const Command& command) {
    if (was_interrupted)
        throw Error("interrupted");
    const auto program = find_trusted_program(command.arguments.front(), command.environment);
    if (!program)
        throw Error("{} was not found", command.arguments.front());
    // So that a missing DLL ends a child that is kept apart, and opens no window.
    SetErrorMode(command.time_limit ? SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX : 0);
    return *program;
}

void run_to_end(const Path& program, const Command& command, Outcome& outcome) {
    const Collector output(into(outcome.output));
    const Collector errors(into(outcome.errors));
    const File nothing = open_handle("//./NUL", GENERIC_READ, OPEN_EXISTING);
    const bool is_apart = command.time_limit.has_value();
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
                Child::Streams{handle_of(input.read_end), output->write_end(),
                               errors->write_end()}) {}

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

Conversation::Conversation(const Command& command) : partner_(std::make_unique<Partner>(command)) {}

Conversation::~Conversation() {
    partner_->input.write_end.reset();
    const auto deadline = Clock::now() + time_to_leave;
    while (partner_->child && !partner_->child->wait_briefly() && Clock::now() < deadline) {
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
