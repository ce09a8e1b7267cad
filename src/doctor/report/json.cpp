#include "machine/json.hpp"
#include "base/ranges.hpp"
#include "doctor/report/render.hpp"

namespace cudaenv::doctor {
namespace {

Json loaded_json(const std::vector<LoadedLibrary>& libraries) {
    return map(libraries, [](const LoadedLibrary& library) {
        return Json{{"path", library.path},
                    {"version", library.version},
                    {"owner", library.owner},
                    {"file_version", library.file_version}};
    });
}

Json smoke_test_json(const SmokeTest& smoke_test) {
    const auto gpu = [](const machine::GpuRun& run) {
        return Json{{"name", run.name},
                    {"capability", run.capability},
                    {"failure", fault_of(run)},
                    {"busy", machine::means_busy(run.error)}};
    };
    const auto call = [](const LibraryCall& t) {
        return Json{{"name", t.library}, {"ran", t.ran}, {"failure", t.failure}};
    };
    return {{"compiler", smoke_test.compiler},
            {"passed", smoke_test.passed()},
            {"failure", smoke_test.failure},
            {"runtime", smoke_test.report.runtime > 0
                            ? Json(Version::from_cuda_number(smoke_test.report.runtime))
                            : Json()},
            {"gpus", map(smoke_test.report.gpus, gpu)},
            {"loaded", loaded_json(smoke_test.loaded)},
            {"libraries", map(smoke_test.libraries, call)}};
}

Json dependency_json(const binary::Dependency& need) {
    return {{"soname", need.soname},
            {"path", need.path},
            {"found_by", need.route},
            {"needed_by", need.needed_by}};
}

Json machine_json(const machine::Machine& machine) {
    return {{"gpus", machine.gpus},
            {"driver", machine.driver},
            {"driver_cuda", machine.driver_cuda},
            {"stated", machine.is_stated}};
}

} // namespace

Json findings_json(const Findings& findings) {
    return map(findings, [](const Finding& f) {
        return Json{{"id", f.id},
                    {"severity", f.severity},
                    {"owner", f.owner},
                    {"message", f.message},
                    {"seen", f.seen.empty() ? Json() : Json(f.seen)},
                    {"fix", f.fix.str()},
                    {"commands", map(f.fix.commands(), &CommandLine::arguments)}};
    });
}

Json report_json(const Facts& facts, const Findings& findings) {
    Json json{{"verdict", verdict_of(facts, findings)},
              {"findings", findings_json(findings)},
              {"machine", machine_json(facts.machine)},
              {"pin", nullptr},
              {"toolkit", nullptr},
              {"smoke", facts.smoke_test ? smoke_test_json(*facts.smoke_test) : Json()}};
    if (facts.pin)
        json["pin"] = {{"origin", facts.pin->origin}, {"in_force", facts.pin->is_applied}};
    if (const auto& toolkit = facts.toolkit)
        json["toolkit"] = {{"version", toolkit->version},
                           {"prefix", toolkit->prefix},
                           {"nvcc", toolkit->nvcc},
                           {"gcc", toolkit->gcc},
                           {"msvc", toolkit->msvc ? toolkit->msvc->in_use : std::nullopt},
                           {"bridge", toolkit->bridge},
                           {"compat", facts.compat},
                           {"partial", !toolkit->missing.empty()},
                           {"missing", toolkit->missing}};
    if (facts.python)
        json["python"] = {
            {"prefix", facts.python->prefix},
            {"frameworks", map(facts.python->frameworks, [](const machine::Framework& f) {
                 return Json{{"name", f.name}, {"version", f.version}, {"cuda", f.cuda}};
             })}};
    if (facts.process)
        json["process"] = loaded_json(*facts.process);
    return json;
}

Json inspection_json(const Facts& facts, const ProgramVerdict& outcome, const Findings& findings,
                     const registry::Registry& registry) {
    const binary::Program& program = facts.program.value();
    const auto& fit = facts.bridge_fit;
    return {{"verdict", outcome.code.kind},
            {"error", outcome.error},
            {"cuda", program.cuda},
            {"kind", program.description},
            {"sass", program.targets(binary::Image::Kind::machine_code)},
            {"ptx", program.targets(binary::Image::Kind::ptx)},
            {"containers",
             {{"native", outcome.code.native},
              {"jit", outcome.code.jit},
              {"unusable", outcome.code.unusable}}},
            {"needs", map(notable_needs(program, registry), dependency_json)},
            {"libraries", map(program.dependencies, dependency_json)},
            {"unreadable", program.unreadable},
            {"ptx_at_start", project::ptx_size(facts.ptx_at_start)},
            {"bridge", fit ? Json{{"libraries", fit->served},
                                  {"kept", fit->kept},
                                  {"refused", fit->refused},
                                  {"static", fit->statically_linked}}
                           : Json()},
            {"machine", machine_json(facts.machine)},
            {"findings", findings_json(findings)}};
}

Json explanation_json(const Explanation& explanation) {
    const auto evidence = [](const Evidence& used) {
        return Json{{"fact", used.fact}, {"value", used.value}, {"from", used.origin}};
    };
    return {{"findings", findings_json(explanation.findings)},
            {"recognised", explanation.is_recognised},
            {"evidence", map(explanation.evidence, evidence)}};
}

} // namespace cudaenv::doctor
