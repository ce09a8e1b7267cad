#include "os/posix/child.hpp"

#include "base/log.hpp"
#include "base/ranges.hpp"
#include "os/folders.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

namespace cudaenv::os {

using namespace std::chrono_literals;

Strings assignments(const Environment& environment) {
    Strings result;
    for (const auto& [name, value] : environment.variables())
        result.push_back(format("{}={}", name, value));
    return result;
}

pid_t fork_for(const Path& program) {
    const pid_t child = ::fork();
    if (child < 0)
        throw failure("start", program);
    if (child == 0)
        ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    return child;
}

std::optional<int> wait_until(pid_t child, std::chrono::steady_clock::time_point deadline) {
    for (auto pause = 20us;; pause = std::min(pause * 2, 2000us)) {
        if (int status = 0; ::waitpid(child, &status, WNOHANG) != 0)
            return status;
        if (std::chrono::steady_clock::now() >= deadline)
            return std::nullopt;
        std::this_thread::sleep_for(pause);
    }
}

void note_end(Outcome& outcome, int status) {
    outcome.end = WIFEXITED(status) ? Outcome::End::exited : Outcome::End::signalled;
    outcome.code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
}

Pipe Pipe::make() {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0)
        throw failure("create", "a pipe");
    return {File(ends[0], "a pipe"), File(ends[1], "a pipe")};
}

Child::Child(const Command& command) : time_limit_(command.time_limit) {
    const Path program = from_working_folder(program_of(command));
    const CStrings arguments(command.arguments);
    const CStrings variables(assignments(command.environment));
    pid_ = fork_for(program);
    if (pid_ == 0) {
        ::dup2(output_.write_end.value().descriptor(), STDOUT_FILENO);
        if (time_limit_) {
            ::setpgid(0, 0);
            ::dup2(input_.read_end.descriptor(), STDIN_FILENO);
            ::fcntl(STDIN_FILENO, F_SETFD, 0); // dup2 does nothing if our own input was closed
            ::dup2(errors_.write_end.value().descriptor(), STDERR_FILENO);
        }
        if (command.folder.empty() || ::chdir(command.folder.c_str()) == 0)
            ::execve(program.c_str(), arguments.get(), variables.get());
        ::_exit(errno == ENOENT ? not_found : cannot_execute);
    }
    output_.write_end.reset();
    errors_.write_end.reset();
    debug("started process {}: {}", pid_, join(map(command.arguments, shell_word), " "));
}

Child::Clock::time_point Child::deadline() const {
    return time_limit_ ? Clock::now() + *time_limit_ : Clock::time_point::max();
}

Outcome Child::collect(Clock::time_point deadline, std::optional<char> last) const {
    constexpr std::size_t most_kept = 64 << 20;
    std::array watched{pollfd{output_.read_end.descriptor(), POLLIN, 0},
                       pollfd{errors_.read_end.descriptor(), POLLIN, 0}};
    std::array<char, 16384> block{};
    const auto take = [&](pollfd& watch, const File& pipe, std::string& text) {
        if (watch.revents == 0)
            return;
        const auto count = pipe.read(block);
        if (count == 0)
            watch.fd = -1;
        else if (text.size() < most_kept)
            text.append(block.data(), count);
    };
    Outcome outcome;
    while ((watched[0].fd >= 0 || watched[1].fd >= 0) && Clock::now() < deadline &&
           !DeferredInterrupt::has_come()) {
        if (::poll(watched.data(), watched.size(), 100) <= 0)
            continue;
        take(watched[0], output_.read_end, outcome.output);
        take(watched[1], errors_.read_end, outcome.errors);
        if (last && outcome.output.ends_with(*last))
            break;
    }
    return outcome;
}

Outcome Child::finish(Outcome outcome, Clock::time_point deadline) const {
    if (const auto status =
            wait_until(pid_, DeferredInterrupt::has_come() ? Clock::now() : deadline)) {
        note_end(outcome, *status);
    } else {
        outcome.end = Outcome::End::timed_out;
        ::kill(-pid_, SIGTERM); // srun needs this chance to cancel its job
        wait_until(pid_,
                   Clock::now() + std::min<std::chrono::seconds>(time_limit_.value_or(5s), 5s));
        ::kill(-pid_, SIGKILL);
        wait_until(pid_, Clock::now() + 1s);
    }
    debug("process {} {}", pid_, outcome.describe());
    return outcome;
}

} // namespace cudaenv::os
