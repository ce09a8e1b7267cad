#include "os/process.hpp"

#include "base/error.hpp"

namespace cudaenv::os {

Path program_of(const Command& command) {
    if (DeferredInterrupt::has_come())
        throw Error("interrupted");
    const auto program = find_trusted_program(command.arguments.front(), command.environment);
    if (!program)
        throw Error("{} was not found", command.arguments.front());
    return *program;
}

} // namespace cudaenv::os
