// Starting a process, reading what it writes, and waiting for its end.

#pragma once

#include "os/process.hpp"
#include "os/windows/api.hpp"

#include <array>
#include <thread>

namespace cudaenv::os {

struct Pipe {
    File read_end;
    std::optional<File> write_end;

    static Pipe make();
};

using Sink = std::function<void(std::string_view)>;

/// A pipe that a thread empties into a sink.
class Collector {
public:
    explicit Collector(Sink sink);

    HANDLE write_end() const { return handle_of(write_end_.value()); }

private:
    std::jthread reader_;
    std::optional<File> write_end_; ///< closed first, which lets the reader end
};

/// A process that cannot outlive this one.
class Child {
public:
    /// Input, output and errors.
    using Streams = std::array<HANDLE, 3>;

    Child(const Path& program, const Command& command, const Streams& streams);

    /// Its exit code, if it ends within a tenth of a second.
    std::optional<int> wait_briefly() const;

private:
    File job_;
    File process_;
};

} // namespace cudaenv::os
