// Starting a process, reading what it writes, and waiting for its end.

#pragma once

#include "os/file.hpp"
#include "os/process.hpp"

#include <sys/types.h>

namespace cudaenv::os {

struct Pipe {
    File read_end;
    std::optional<File> write_end;

    static Pipe make();
};

/// The null-terminated array of C strings that execve takes.
class CStrings {
public:
    explicit CStrings(Strings strings) : strings_(std::move(strings)) {
        for (auto& text : strings_)
            pointers_.push_back(text.data());
        pointers_.push_back(nullptr);
    }
    char* const* get() const { return pointers_.data(); }

private:
    Strings strings_;
    std::vector<char*> pointers_;
};

Strings assignments(const Environment& environment);

/// A copy of this process that cannot outlive it; zero in the copy.
pid_t fork_for(const Path& program);

/// The child's status. Polls, since a child stuck in a driver cannot even be killed.
std::optional<int> wait_until(pid_t child, std::chrono::steady_clock::time_point deadline);

void note_end(Outcome& outcome, int status);

/// A started command, whose output comes through pipes.
class Child {
public:
    using Clock = std::chrono::steady_clock;

    explicit Child(const Command& command);

    /// The command's time limit, counted from now.
    Clock::time_point deadline() const;

    /// The pipe's other end stays open here too, so a child that has died raises no SIGPIPE.
    void write(std::string_view bytes) const { input_.write_end.value().write(bytes); }
    void close_input() { input_.write_end.reset(); }

    /// Reads both streams until they close, the deadline passes, or the output ends in `last`.
    Outcome collect(Clock::time_point deadline, std::optional<char> last = std::nullopt) const;

    /// Waits for its end, kills it at the deadline, and adds to the outcome how it ended.
    Outcome finish(Outcome outcome, Clock::time_point deadline) const;

private:
    Pipe input_ = Pipe::make();
    Pipe output_ = Pipe::make();
    Pipe errors_ = Pipe::make();
    std::optional<std::chrono::seconds> time_limit_;
    pid_t pid_ = 0;
};

} // namespace cudaenv::os
