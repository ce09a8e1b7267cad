#pragma once

#include "os/environment.hpp"

#include <chrono>
#include <functional>
#include <memory>

namespace cudaenv::os {

/// A program to run. No shell is involved, so every argument stays text.
struct Command {
    Strings arguments;
    Environment environment;

    /// Without a limit the child shares the terminal: standard input, standard error and Ctrl-C.
    /// With one, it and all that it started are killed when the time is up.
    std::optional<std::chrono::seconds> time_limit;

    /// Where it runs. Not the working folder: that may be a stranger's, and a relative entry in
    /// PATH or LD_LIBRARY_PATH would let its files act.
    Path folder = "/"; ///< on Windows, "/" stands for the system's folder
};

struct Outcome {
    enum class End { exited, signalled, timed_out };

    End end = End::exited;
    int code = 0; ///< the exit code or the signal
    std::string output;
    std::string errors;

    bool succeeded() const { return end == End::exited && code == 0; }

    /// How it ended, to follow the program's name: "exited with code 2".
    std::string describe() const;
};

// The exit codes that a shell gives for a program that it cannot start.
inline constexpr int cannot_execute = 126;
inline constexpr int not_found = 127;

/// The file to start. A bare name is looked for as find_trusted_program() does. It is an error if
/// there is none, or if an interrupt has come.
Path program_of(const Command& command);

Outcome run(const Command& command);

/// A child that answers one line of its standard input after another. It ends each answer with
/// `end_of_answer`, and itself when its input is closed. The command must have a time limit, which
/// is for each answer.
class Conversation {
public:
    static constexpr char end_of_answer = '\x1e'; ///< ASCII's record separator

    explicit Conversation(const Command& command);
    Conversation(const Conversation&) = delete;
    Conversation& operator=(const Conversation&) = delete;
    ~Conversation();

    /// An answer is the output of a success. After any other outcome the child is gone.
    Outcome ask(std::string_view line);

private:
    static constexpr std::chrono::seconds time_to_leave{5};

    struct Partner;
    std::unique_ptr<Partner> partner_;
};

/// While it lives, Ctrl-C and the like first end the children that have a time limit, giving them
/// time to clean up. They end this process when it goes.
class DeferredInterrupt {
public:
    DeferredInterrupt();
    DeferredInterrupt(const DeferredInterrupt&) = delete;
    DeferredInterrupt& operator=(const DeferredInterrupt&) = delete;
    ~DeferredInterrupt();

    static bool has_come();
};

struct JobHooks {
    /// Runs in the job's own process, before that becomes the program. Windows has no such step.
    std::function<void()> prepare;
    /// Sees what the job writes, as that passes to our own streams. One call ends before the next.
    std::function<void(std::string_view)> watch;
};

/// Runs a person's program in the working folder, on our own streams, and waits for it. A signal
/// reaches it once, as if this process had become it. Call it while a DeferredInterrupt lives.
Outcome run_job(const Strings& arguments, const Environment& environment,
                const JobHooks& hooks = {});

/// The exit code with which to end as a job did. If a signal ended that, it ends this process too.
int end_as(const Outcome& outcome);

/// Becomes the program. Returns only if it cannot be started, with the exit code a shell gives.
/// Windows has no such step, so there it waits for the program and returns its exit code.
int replace_process(const Strings& arguments, const Environment& environment);

/// The first executable of that name on PATH; a name with a slash is taken as it is.
std::optional<Path> find_program(std::string_view name, const Environment& environment);

/// As find_program(), passing over relative entries of PATH, which lead into the working folder.
std::optional<Path> find_trusted_program(std::string_view name, const Environment& environment);

} // namespace cudaenv::os
