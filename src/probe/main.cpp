// cudaenv-probe: takes a ProbeRequest as its argument and prints a report. Without an argument it
// holds an os::Conversation, with a request on each line. It is a process of its own so that a
// driver that hangs, or a library that crashes, becomes a finding.

#include "machine/json.hpp"
#include "os/terminal.hpp"
#include "probe/tasks.hpp"

#include <iostream>

namespace cudaenv::probe {
namespace {

Json answer(const machine::ProbeRequest& request) {
    switch (request.task) {
    case machine::ProbeTask::system:
        return probe_system();
    case machine::ProbeTask::driver:
        return probe_driver();
    case machine::ProbeTask::kernel:
        return run_kernel_through_nvrtc(request);
    case machine::ProbeTask::ptx:
        return try_ptx(request);
    case machine::ProbeTask::context:
        return make_context(request.capabilities.at(0));
    case machine::ProbeTask::load:
        return load_fat_binary(request.fat_binary.value());
    case machine::ProbeTask::library:
        break;
    }
    return try_library(request);
}

/// On a line of its own, as libraries may print before it.
std::string report_for(std::string_view request) {
    const Json report = answer(from_wire(request, "the request").get<machine::ProbeRequest>());
    return format("\n{}\n", replace_all(dump(report), "\n", ""));
}

} // namespace
} // namespace cudaenv::probe

int main(int argc, char** argv) {
    using namespace cudaenv;
    using namespace cudaenv::probe;
    try {
        if (argc > 1)
            os::write(os::Stream::output, report_for(argv[1]));
        else
            for (std::string line; std::getline(std::cin, line);)
                os::write(os::Stream::output, report_for(line) + os::Conversation::end_of_answer);
        return 0;
    } catch (const std::exception& error) {
        os::write(os::Stream::error, error.what());
        return 1;
    }
}
