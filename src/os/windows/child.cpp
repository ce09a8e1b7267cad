#include "os/windows/child.hpp"

#include "base/log.hpp"
#include "base/ranges.hpp"
#include "os/folders.hpp"
#include "os/windows/command_line.hpp"

#include <mutex>

namespace cudaenv::os {
namespace {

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

void collect(const File& pipe, const Sink& sink) {
    std::array<char, 16384> block{};
    for (DWORD count = 0;
         ReadFile(handle_of(pipe), block.data(), block.size(), &count, nullptr) != 0;)
        sink({block.data(), count});
}

/// What a person's command leaves running is theirs; what a check leaves is ended with it.
File job_for(const Command& command) {
    File job = own(CreateJobObjectW(nullptr, nullptr), "a job");
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
    limits.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE |
        (command.time_limit ? 0 : JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK);
    SetInformationJobObject(handle_of(job), JobObjectExtendedLimitInformation, &limits,
                            sizeof limits);
    return job;
}

PROCESS_INFORMATION start_suspended(const Path& program, const Command& command,
                                    const Child::Streams& streams) {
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

File start_in(const File& job, const Path& program, const Command& command,
              const Child::Streams& streams) {
    const PROCESS_INFORMATION started = start_suspended(program, command, streams);
    File process = own(started.hProcess, program);
    if (AssignProcessToJobObject(handle_of(job), started.hProcess) == 0)
        debug("{}", failure("keep hold of", program).what());
    ResumeThread(handle_of(own(started.hThread, program)));
    debug("started process {}: {}", started.dwProcessId,
          join(map(command.arguments, shell_word), " "));
    return process;
}

} // namespace

Pipe Pipe::make() {
    HANDLE read_end = nullptr;
    HANDLE write_end = nullptr;
    if (CreatePipe(&read_end, &write_end, nullptr, 0) == 0)
        throw failure("create", "a pipe");
    return {own(read_end, "a pipe"), own(write_end, "a pipe")};
}

Collector::Collector(Sink sink) {
    Pipe pipe = Pipe::make();
    write_end_.emplace(std::move(pipe.write_end.value()));
    reader_ = std::jthread(collect, std::move(pipe.read_end), std::move(sink));
}

Child::Child(const Path& program, const Command& command, const Streams& streams)
    : job_(job_for(command)), process_(start_in(job_, program, command, streams)) {}

std::optional<int> Child::wait_briefly() const {
    DWORD code = 0;
    if (WaitForSingleObject(handle_of(process_), 100) == WAIT_TIMEOUT)
        return std::nullopt;
    GetExitCodeProcess(handle_of(process_), &code);
    return static_cast<int>(code);
}

} // namespace cudaenv::os
