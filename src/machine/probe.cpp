#include "machine/probe.hpp"

#include "machine/json.hpp"
#include "os/system.hpp"
#include "registry/queries.hpp"

namespace cudaenv::machine {
namespace {

Path probe_program() {
    return os::installation_prefix() / "libexec/cudaenv/cudaenv-probe";
}

} // namespace

template <class Report>
Answer<Report> read_answer(const os::Outcome& outcome) {
    if (!outcome.succeeded()) {
        const auto reason = last_lines(outcome.errors, 2);
        return {.failure = reason.empty() ? outcome.describe()
                                          : format("{}: {}", outcome.describe(), reason)};
    }
    try {
        // Libraries may print before the report, which is the last line.
        return {parse_json_as<Report>(last_lines(outcome.output, 1), "its report")};
    } catch (const Error& error) {
        return {.failure = format("gave no usable answer: {}", error.what())};
    }
}

template <class Report>
Answer<Report> ask_probe(const ProbeRequest& request, const Environment& environment,
                         std::chrono::seconds time_limit) {
    return read_answer<Report>(
        os::run({{probe_program(), to_wire(request)}, environment, time_limit}));
}

template Answer<KernelReport> read_answer(const os::Outcome&);
template Answer<DriverReport> ask_probe(const ProbeRequest&, const Environment&,
                                        std::chrono::seconds);
template Answer<KernelReport> ask_probe(const ProbeRequest&, const Environment&,
                                        std::chrono::seconds);
template Answer<LibraryReport> ask_probe(const ProbeRequest&, const Environment&,
                                         std::chrono::seconds);

CodeLoader::CodeLoader(const Environment& environment, std::chrono::seconds time_limit)
    : probe_({{probe_program()}, environment, time_limit}) {}

Answer<LoadReport> CodeLoader::start(registry::Capability gpu) {
    const ProbeRequest request{.task = ProbeTask::context, .capabilities = {gpu}};
    return read_answer<LoadReport>(probe_.ask(to_wire(request)));
}

Answer<LoadReport> CodeLoader::load(const FatBinary& code) {
    const ProbeRequest request{.task = ProbeTask::load, .fat_binary = code};
    return read_answer<LoadReport>(probe_.ask(to_wire(request)));
}

Machine machine_of(const registry::Registry& registry, const DriverReport& report) {
    const bool some_are_visible = report.visible && !report.visible->empty();
    Machine machine{some_are_visible ? *report.visible : report.gpus, report.version, report.cuda};
    if (!machine.driver_cuda && machine.driver)
        machine.driver_cuda = registry::cuda_of_driver(registry, *machine.driver);
    return machine;
}

} // namespace cudaenv::machine
