#include "os/process.hpp"

#include "base/log.hpp"
#include "base/ranges.hpp"
#include "os/file.hpp"
#include "os/folders.hpp"
#include "os/posix/child.hpp"
#include "os/posix/relay.hpp"
#include "os/terminal.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstring>
#include <sys/resource.h>

namespace cudaenv::os {
namespace {

using namespace std::chrono_literals;

constexpr std::array interrupting_signals{SIGINT, SIGTERM, SIGHUP, SIGQUIT};
/// Batch systems warn a job with these, and it goes on.
constexpr std::array warning_signals{SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU};

/// The signal that a DeferredInterrupt holds back, if one has come.
constinit std::atomic<int> deferred_signal = 0;

void defer_signal(int signal) {
    deferred_signal = signal;
}

/// Holds back the signals that are meant for a job, so that they can be waited for.
class JobSignals {
public:
    JobSignals() {
        ::sigemptyset(&held_);
        ::sigaddset(&held_, SIGCHLD);
        for (const auto& signals : {interrupting_signals, warning_signals})
            for (const int signal : signals)
                if (struct sigaction now{};
                    ::sigaction(signal, nullptr, &now) == 0 && now.sa_handler != SIG_IGN)
                    ::sigaddset(&held_, signal);
        ::sigprocmask(SIG_BLOCK, &held_, &before_);
    }
    JobSignals(const JobSignals&) = delete;
    JobSignals& operator=(const JobSignals&) = delete;
    ~JobSignals() { release(); }

    void release() const { ::sigprocmask(SIG_SETMASK, &before_, nullptr); }

    /// The next signal for the job; none if a child has ended, or a second has passed.
    std::optional<int> next() const {
        const timespec second{1, 0};
        const int signal = ::sigtimedwait(&held_, nullptr, &second);
        return signal > 0 && signal != SIGCHLD ? std::optional(signal) : std::nullopt;
    }

private:
    sigset_t held_{};
    sigset_t before_{};
};

/// A signal does not say whether it went to this process alone or to its whole group, in which case
/// the job has it already. This idle member of the group tells, by ending if it gets one too.
class SignalWitness {
public:
    explicit SignalWitness(const JobSignals& signals) : pid_(fork_for("a second process")) {
        if (pid_ != 0)
            return;
        while (!signals.next()) {
        }
        ::_exit(0);
    }
    SignalWitness(const SignalWitness&) = delete;
    SignalWitness& operator=(const SignalWitness&) = delete;
    ~SignalWitness() {
        if (!has_ended_) {
            ::kill(pid_, SIGKILL);
            ::waitpid(pid_, nullptr, 0);
        }
    }

    bool got_one_too() {
        has_ended_ = wait_until(pid_, Child::Clock::now() + 200ms).has_value();
        return has_ended_;
    }

private:
    pid_t pid_;
    bool has_ended_ = false;
};

} // namespace

std::string Outcome::describe() const {
    switch (end) {
    case End::exited:
        return format("exited with code {}", code);
    case End::signalled:
        return format("was ended by signal {} ({})", code, ::strsignal(code));
    case End::timed_out:
        break;
    }
    return "did not finish within its time limit";
}

Outcome run(const Command& command) {
    Child child(command);
    child.close_input();
    const auto deadline = child.deadline();
    return child.finish(child.collect(deadline), deadline);
}

struct Conversation::Partner : Child {
    using Child::Child;
};

Conversation::Conversation(const Command& command) : partner_(std::make_unique<Partner>(command)) {}

Conversation::~Conversation() {
    if (!partner_)
        return;
    partner_->close_input();
    partner_->finish({}, Child::Clock::now() + time_to_leave);
}

Outcome Conversation::ask(std::string_view line) {
    const auto deadline = partner_->deadline();
    partner_->write(format("{}\n", line));
    Outcome outcome = partner_->collect(deadline, end_of_answer);
    if (!outcome.output.ends_with(end_of_answer))
        return std::exchange(partner_, nullptr)->finish(std::move(outcome), deadline);
    outcome.output.pop_back();
    return outcome;
}

Outcome run_job(const Strings& arguments, const Environment& environment, const JobHooks& hooks) {
    const JobSignals signals;
    std::optional<SignalWitness> witness(std::in_place, signals);
    std::optional<Relay> relay;
    if (hooks.watch)
        relay.emplace(hooks.watch);
    const pid_t job = fork_for(arguments.front());
    if (job == 0) {
        signals.release();
        if (hooks.prepare)
            hooks.prepare();
        if (relay)
            relay->connect_job();
        ::_exit(replace_process(arguments, environment));
    }
    if (relay)
        relay->start();
    int status = 0;
    for (bool has_ended = false; !has_ended;) {
        if (const auto signal = signals.next()) {
            if (has(interrupting_signals, *signal))
                deferred_signal = *signal;
            if (!witness.value().got_one_too())
                ::kill(job, *signal);
            witness.emplace(signals);
        }
        has_ended = ::waitpid(job, &status, WNOHANG) != 0;
    }
    Outcome outcome;
    note_end(outcome, status);
    return outcome;
}

int end_as(const Outcome& outcome) {
    if (outcome.end != Outcome::End::signalled)
        return outcome.code;
    const rlimit no_core{};
    ::setrlimit(RLIMIT_CORE, &no_core);
    std::signal(outcome.code, SIG_DFL);
    std::raise(outcome.code);
    return 128 + outcome.code;
}

bool DeferredInterrupt::has_come() {
    return deferred_signal != 0;
}

DeferredInterrupt::DeferredInterrupt() {
    for (const int signal : interrupting_signals)
        if (std::signal(signal, defer_signal) == SIG_IGN) // as under nohup
            std::signal(signal, SIG_IGN);
}

DeferredInterrupt::~DeferredInterrupt() {
    for (const int signal : interrupting_signals)
        if (std::signal(signal, SIG_DFL) == SIG_IGN)
            std::signal(signal, SIG_IGN);
    if (deferred_signal != 0)
        std::raise(deferred_signal);
}

int replace_process(const Strings& arguments, const Environment& environment) {
    const auto program = find_program(arguments.front(), environment);
    if (!program) {
        notice(format("{}: command not found", arguments.front()));
        return not_found;
    }
    debug("becoming {}: {}", *program, join(map(arguments, shell_word), " "));
    ::execvpe(program->c_str(), CStrings(arguments).get(),
              CStrings(assignments(environment)).get());
    notice(failure("run", *program).what());
    return cannot_execute;
}

std::optional<Path> find_program(std::string_view name, const Environment& environment) {
    if (contains(name, "/"))
        return is_present(name) ? std::optional<Path>(name) : std::nullopt;
    for (const auto& folder : split(environment.get("PATH").value_or("/usr/bin:/bin"), ':'))
        if (Path candidate = Path(folder.empty() ? "." : folder) / name; is_executable(candidate))
            return candidate;
    return std::nullopt;
}

std::optional<Path> find_trusted_program(std::string_view name, const Environment& environment) {
    if (contains(name, "/") || !environment.get("PATH"))
        return find_program(name, environment);
    for (const auto& folder : split(environment.value("PATH"), ':'))
        if (auto candidate = format("{}/{}", folder, name);
            folder.starts_with('/') && is_executable(candidate))
            return candidate;
    return std::nullopt;
}

} // namespace cudaenv::os
