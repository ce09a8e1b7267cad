#include "base/embedded.hpp"
#include "base/ranges.hpp"
#include "doctor/report/render.hpp"
#include "os/system.hpp"
#include "os/terminal.hpp"
#include "registry/queries.hpp"

namespace cudaenv::doctor {
namespace {

using Rows = std::vector<Strings>;

std::string why_unverified(const Facts& facts, const Findings& findings) {
    if (facts.machine.is_stated)
        return "this is a prediction for a stated machine, and no kernel ran";
    for (const auto id : {FindingId::gpu_hidden, FindingId::gpu_busy, FindingId::no_gpu,
                          FindingId::driver_not_loaded, FindingId::no_toolkit})
        if (const auto* finding = first_with(findings, id, &Finding::id))
            return format("no kernel ran: {}", finding->message);
    return "no kernel ran: the toolkit has neither a usable nvcc nor NVRTC";
}

std::string headline(const Facts& facts, const Findings& findings) {
    if (const auto* error = first_with(findings, Severity::error, &Finding::severity))
        return std::string(before(error->message, "\n"));
    if (!facts.smoke_test || !facts.smoke_test->passed())
        return why_unverified(facts, findings);
    const auto& runs = facts.smoke_test->report.gpus;
    const auto count = std::ranges::count(runs, machine::cuda_success, &machine::GpuRun::error);
    const auto warnings = std::ranges::count(findings, Severity::warning, &Finding::severity);
    return format(
        "CUDA {} ran a kernel on {}{}", facts.toolkit.value().version,
        count == 1 ? first_with(runs, machine::cuda_success, &machine::GpuRun::error)->name
                   : format("{} GPUs", count),
        warnings == 0 ? "" : format(", with {} warning{}", warnings, warnings == 1 ? "" : "s"));
}

void add_loaded(Rows& rows, std::string label, const std::vector<LoadedLibrary>& libraries) {
    for (const auto& library : libraries) {
        Strings notes;
        if (library.version && !library.path.text().ends_with(library.version->str()))
            notes.push_back(library.version->str());
        if (library.file_version)
            notes.push_back(format("file version {}", *library.file_version));
        rows.push_back({std::exchange(label, ""),
                        notes.empty() ? library.path.native()
                                      : format("{} ({})", library.path, join(notes, ", "))});
    }
}

std::string host_compiler_of(const ToolkitFacts& toolkit) {
    if (toolkit.msvc)
        return toolkit.msvc->in_use ? format("MSVC {}", *toolkit.msvc->in_use) : "no MSVC";
    return toolkit.gcc ? format("gcc {}", *toolkit.gcc) : "no gcc";
}

void add_smoke_test(Rows& rows, const SmokeTest& smoke_test) {
    const auto* const compiler = smoke_test.compiler == SmokeTest::Compiler::nvcc
                                     ? "nvcc"
                                     : "NVRTC (there is no usable nvcc)";
    if (smoke_test.passed())
        rows.push_back({"kernel", format("compiled by {}, numbers correct, runtime {}", compiler,
                                         Version::from_cuda_number(smoke_test.report.runtime))});
    else
        rows.push_back({"kernel", smoke_test.failure ||
                                          std::ranges::any_of(smoke_test.report.gpus,
                                                              [](const machine::GpuRun& run) {
                                                                  return fault_of(run).has_value();
                                                              })
                                      ? "failed"
                                      : format("compiled by {}, not run", compiler)});
    auto loaded = smoke_test.loaded;
    std::erase_if(loaded, [](const LoadedLibrary& library) {
        return library.path.filename().text().starts_with("libnvidia-");
    });
    add_loaded(rows, "loaded", loaded);
    const auto result = [](const LibraryCall& call) {
        if (!call.ran)
            return format("{} not tried", call.library);
        return format("{} {}", call.library, call.failure ? "failed" : "ok");
    };
    if (!smoke_test.libraries.empty())
        rows.push_back({"libraries", join(map(smoke_test.libraries, result), ", ")});
}

std::string describe_pin(const PinFacts& pin) {
    if (pin.is_applied)
        return format("{} (active)", pin.origin);
    const bool follows = pin.hook_loaded && !pin.invalid && !pin.missing;
    return format("{} ({})", pin.origin,
                  follows ? "active from the next prompt" : "not active in this shell");
}

Rows fact_rows(const Facts& facts) {
    Rows rows;
    if (facts.shell)
        rows.push_back({"pin", facts.pin ? describe_pin(*facts.pin) : "none"});
    if (const auto& toolkit = facts.toolkit) {
        rows.push_back({"toolkit", format("CUDA {} in {}{}", toolkit->version, toolkit->prefix,
                                          toolkit->has_nvcc ? "" : " (libraries only)")});
        if (!toolkit->missing.empty())
            rows.push_back(
                {"partial", format("it lacks {}; {} adds that", join(toolkit->missing, ", "),
                                   cudaenv_command("install", toolkit->version, "--profile",
                                                   registry::Profile::standard))});
        if (toolkit->bridge)
            rows.push_back(
                {"bridge", format("the maths libraries come from CUDA {}", *toolkit->bridge)});
        if (toolkit->nvcc)
            rows.push_back({"compiler",
                            format("nvcc {} with {}", *toolkit->nvcc, host_compiler_of(*toolkit))});
    }
    rows.push_back({facts.machine.is_stated ? "stated" : "machine", facts.machine.describe()});
    if (facts.compat)
        rows.push_back(
            {"compat", format("the compatibility driver for CUDA {} is in use", *facts.compat)});
    if (const auto& limit = facts.machine.driver_cuda;
        facts.shell && !facts.compat && !facts.machine.is_stated && limit &&
        (!facts.toolkit || *limit != facts.toolkit->version.series()))
        rows.push_back(
            {"",
             format("nvidia-smi's \"CUDA Version: {}\" is the driver's limit, and names no toolkit",
                    *limit)});
    if (facts.python && !facts.python->frameworks.empty())
        rows.push_back({"python", format("{} in {}",
                                         join(map(facts.python->frameworks,
                                                  [](const machine::Framework& f) {
                                                      return format("{} (CUDA {})", f.describe(),
                                                                    f.cuda);
                                                  }),
                                              ", "),
                                         facts.python->prefix)});
    for (const auto& assembler : facts.assemblers)
        rows.push_back({"ptxas", format("{} takes {} ({})", assembler.user, assembler.file,
                                        assembler.version)});
    if (facts.program)
        rows.push_back(
            {"program",
             format("{}, {}{}", facts.program->path, facts.program->description,
                    facts.program->cuda ? format(", CUDA {}", *facts.program->cuda) : "")});
    if (facts.process && facts.process->empty())
        rows.push_back({"process", "has loaded no CUDA library"});
    if (facts.process)
        add_loaded(rows, "process", *facts.process);
    if (facts.smoke_test)
        add_smoke_test(rows, *facts.smoke_test);
    return rows;
}

std::string masked(std::string text, const Environment& environment) {
    const auto mask_word = [&](const std::string& word, std::string_view mask) {
        const auto is_edge = [&](std::size_t at) {
            return at >= text.size() || std::isalnum(static_cast<unsigned char>(text[at])) == 0;
        };
        for (auto at = word.size() > 1 ? text.find(word) : std::string::npos;
             at != std::string::npos; at = text.find(word, at + 1))
            if ((word.front() == '/' || is_edge(at - 1)) && is_edge(at + word.size()))
                text.replace(at, word.size(), mask);
    };
    mask_word(environment.home(), "~");
    for (auto at = text.find("/home/"); at != std::string::npos; at = text.find("/home/", at + 1))
        text.replace(at + 6, text.find_first_of("/ \n", at + 6) - at - 6, "USER");
    mask_word("/" + environment.value("USER"), "/USER");
    mask_word(os::host_name(), "HOST");
    mask_word(std::string(before(os::host_name(), ".")), "HOST");
    return text;
}

std::string_view meaning_of(binary::CodeVerdict::Kind kind, const machine::Machine& machine) {
    switch (kind) {
    case binary::CodeVerdict::Kind::native:
        return "it has machine code for the GPU";
    case binary::CodeVerdict::Kind::jit:
        return "the driver compiles its PTX when it first starts";
    case binary::CodeVerdict::Kind::partial:
        return "some of its kernels cannot run";
    case binary::CodeVerdict::Kind::fails:
        return "none of its kernels can run";
    case binary::CodeVerdict::Kind::unknown:
        break;
    }
    return machine.gpus.empty()
               ? "there is no GPU to check it against; name one with --gpu and --driver"
               : "it holds no kernels";
}

std::string describe_verdict(const Facts& facts, const ProgramVerdict& outcome) {
    const bool would_fail =
        outcome.error && outcome.code.kind != binary::CodeVerdict::Kind::unknown;
    return format("{}{}", meaning_of(outcome.code.kind, facts.machine),
                  would_fail ? format("; it would get {}", *outcome.error) : "");
}

os::Colour colour_of(Severity severity) {
    if (severity == Severity::error)
        return os::Colour::red;
    return severity == Severity::warning ? os::Colour::yellow : os::Colour::cyan;
}

os::Colour colour_of(Verdict verdict) {
    if (verdict == Verdict::broken)
        return os::Colour::red;
    return verdict == Verdict::verified ? os::Colour::green : os::Colour::yellow;
}

} // namespace

std::string render_table(std::vector<Strings> rows, std::string_view indent) {
    for (auto& row : rows)
        for (auto& cell : row)
            cell = printable(cell, cell.size());
    std::vector<std::size_t> widths;
    for (const auto& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (std::size_t column = 0; column + 1 < row.size(); ++column)
            widths[column] = std::max(widths[column], row[column].size());
    }
    std::string text;
    for (const auto& row : rows) {
        std::string line(indent);
        for (std::size_t column = 0; column < row.size(); ++column)
            line += format("{:<{}}  ", row[column], widths[column]);
        text += line.erase(line.find_last_not_of(' ') + 1) + '\n';
    }
    return text;
}

std::string render_findings(const Findings& findings) {

    std::string text;
    for (const auto& finding : findings)
        text +=
            format("\n{} [{}] {}\n{}  fix: {}\n",
                   os::paint(colour_of(finding.severity), name_of(finding.severity)), finding.id,
                   replace_all(printable_lines(finding.message), "\n", "\n    "),
                   finding.seen.empty() ? "" : format("  seen: {}\n", printable(finding.seen, 200)),
                   printable(finding.fix.str(), finding.fix.str().size()));
    return text;
}

std::string render_report(const Facts& facts, const Findings& findings) {

    const auto verdict = verdict_of(facts, findings);
    return format("{}: {}\n{}{}", os::paint(colour_of(verdict), name_of(verdict)),
                  printable_lines(headline(facts, findings)), render_table(fact_rows(facts), "  "),
                  render_findings(findings));
}

std::string render_markdown(const Facts& facts, const Findings& findings,
                            const Environment& environment) {
    auto rows = fact_rows(facts);
    rows.push_back(
        {"system", format("{}{}, cudaenv {}", os::system_release(),
                          facts.driver.glibc ? format(", glibc {}", *facts.driver.glibc) : "",
                          program_version())});
    for (const auto* variable : {"CUDA_HOME", "CUDA_VISIBLE_DEVICES", "LD_LIBRARY_PATH"})
        if (const auto value = environment.get(variable))
            rows.push_back({variable, printable(*value, 1000)});
    auto text = format("## cudaenv doctor: {}\n\n{}\n\n````\n{}````\n", verdict_of(facts, findings),
                       headline(facts, findings), render_table(rows));
    for (const auto& finding : findings)
        text += format("\n- **{}** `{}`: {}\n  - Fix: {}\n", finding.severity, finding.id,
                       replace_all(finding.message, "\n", " "),
                       printable(finding.fix.str(), finding.fix.str().size()));
    return printable_lines(masked(std::move(text), environment));
}

std::vector<binary::Dependency> notable_needs(const binary::Program& program,
                                              const registry::Registry& registry) {
    auto needs = program.dependencies;
    std::erase_if(needs, [&](const binary::Dependency& need) {
        return need.path && !registry::is_cuda_library(registry, need.soname);
    });
    return needs;
}

std::string render_inspection(const Facts& facts, const ProgramVerdict& outcome,
                              const Findings& findings, const registry::Registry& registry) {
    const binary::Program& program = facts.program.value();
    const auto listed = [&](binary::Image::Kind kind) {
        return program.targets(kind).empty() ? "none" : join(program.targets(kind), " ");
    };
    Rows rows{{"file", format("{}, {}", program.path, program.description)},
              {"built with", program.cuda ? format("CUDA {}", *program.cuda) : "unknown"},
              {"machine code", listed(binary::Image::Kind::machine_code)},
              {"PTX", listed(binary::Image::Kind::ptx)},
              {facts.machine.is_stated ? "stated" : "machine", facts.machine.describe()}};
    if (outcome.code.kind != binary::CodeVerdict::Kind::unknown)
        rows.push_back({"units of code",
                        format("{} native, {} through PTX, {} for other GPUs", outcome.code.native,
                               outcome.code.jit, outcome.code.unusable)});
    if (facts.compat)
        rows.push_back(
            {"compat", format("the compatibility driver for CUDA {} is in use", *facts.compat)});
    if (const auto size = project::ptx_size(facts.ptx_at_start); project::is_slow_to_compile(size))
        rows.push_back({"first start",
                        format("the driver compiles {} of PTX, on one core; {} uses all of them",
                               human_size(size),
                               planner::command_for(
                                   planner::WarmProgram{program.path, facts.bridge_fit.has_value()})
                                   .str())});
    if (const auto& fit = facts.bridge_fit) {
        rows.push_back({"bridge", fit->served.empty()
                                      ? "it names no library that the bridge replaces"
                                      : format("would replace {}", join(fit->served, ", "))});
        if (!fit->kept.empty())
            rows.push_back(
                {"", format("it keeps its own {}, because it imports functions that newer releases "
                            "lack; calls to that library may fail on a newer GPU",
                            join(fit->kept, ", "))});
    }
    std::string label = "needs";
    const auto* const absent = program.is_for_windows && !platform::this_target.is_windows()
                                   ? "not beside it"
                                   : "not found";
    for (const auto& need : notable_needs(program, registry))
        rows.push_back(
            {std::exchange(label, ""),
             format("{} => {}", printable(need.soname),
                    need.path ? format("{} ({})", *need.path, need.route.value()) : absent)});
    for (const auto& reason : program.unreadable)
        rows.push_back({"passed over", reason});
    return format("{}: {}\n{}{}", outcome.code.kind, describe_verdict(facts, outcome),
                  render_table(rows, "  "), render_findings(findings));
}

std::string render_explanation(const Explanation& explanation) {
    const auto rows = map(explanation.evidence, [](const Evidence& used) {
        return Strings{used.fact, used.value, format("({})", used.origin)};
    });
    std::string start = rows.empty()
                            ? "judged by the text alone; --gpu and --driver would tell more\n"
                            : "judged by the text and these facts:\n";
    if (!explanation.is_recognised)
        start =
            "not recognised: this is not a CUDA error that cudaenv knows. `cudaenv doctor` checks "
            "the machine itself\n";
    return start + render_table(rows, "  ") + render_findings(explanation.findings);
}

} // namespace cudaenv::doctor
