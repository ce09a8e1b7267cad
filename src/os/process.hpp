#pragma once

#include "os/environment.hpp"

#include <chrono>

namespace cudaenv::os {

/// A program to run. No shell is involved, so every argument stays text.
struct Command {
    Strings arguments;
    Environment environment;

    /// Without a limit the child shares the terminal: standard input, standard error and Ctrl-C.
    /// With one, it and all that it started are killed when the time is up.
    std::optional<std::chrono::seconds> time_limit;
    fs::path folder;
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

Outcome run(const Command& command);

/// Becomes the program. Returns only if it cannot be started, with the exit code a shell gives.
int replace_process(const Strings& arguments, const Environment& environment);

/// The first executable of that name on PATH; a name with a slash is taken as it is.
std::optional<fs::path> find_program(std::string_view name, const Environment& environment);

} // namespace cudaenv::os
