#include "activation/launch.hpp"
#include "activation/undo_log.hpp"
#include "base/json.hpp"
#include "cli/first_start.hpp"
#include "cli/options.hpp"
#include "os/folders.hpp"
#include "os/system.hpp"
#include "os/terminal.hpp"
#include "project/bridging.hpp"

namespace cudaenv::cli {
namespace {

class Warm final : public Command {
    void declare(Parser& parser, const Session& /*session*/) override {
        parser.any_number("PATH", paths_,
                          "Programs, libraries, folders, or Python interpreters or environments");
        parser.flag(
            "--bridge", bridge_,
            "Leave out the libraries that the bridge replaces, as under a pin with a bridge");
        parser.option("-j,--jobs", "N", jobs_, "Use this many cores, and not all of them");
        parser.flag("--json", json_, "Report as JSON");
    }

    int run(const Session& session) override {
        if (paths_.empty())
            throw UsageError("name a program, a library, a folder or a Python environment");
        const auto cores = jobs_ ? parse_number<unsigned>(*jobs_) : os::core_count();
        if (cores.value_or(0) == 0)
            throw UsageError("--jobs takes a number from 1 on, and this is \"{}\"",
                             printable(jobs_.value()));
        const machine::Machine machine = MachineOptions().query(session)();
        if (machine.gpus.empty() || machine.is_stated)
            throw Error("only the driver of a real GPU can compile for it, and none is here")
                .with_hint("run this where the program is to run; on a cluster, through `srun`");
        const auto programs =
            map(paths_, [&](const std::string& path) { return as_loaded(path, machine, session); });

        Json report = Json::array();
        bool failed = false;
        for (const auto& job : provision::warm_jobs(programs, machine, session.registry())) {
            const auto result = warm_and_check(job, cores.value(), session.environment());
            failed = failed || !result.failures.empty();
            report.push_back(json_of(job, result));
        }
        if (json_)
            session.print_json({{"gpus", report}});
        else if (report.empty())
            session.print("there is nothing to compile beforehand for this GPU\n");
        return failed ? exit_failed : exit_done;
    }

    /// With the libraries that `cudaenv run` would give it.
    binary::Program as_loaded(const std::string& path, const machine::Machine& machine,
                              const Session& session) const {
        const auto& registry = session.registry();
        const Path interpreter = Path(path) / "bin/python";
        const std::string name = os::is_file(interpreter) ? interpreter.text() : path;
        const auto read = [&](const Environment& environment) {
            auto program = project::program_with_modules(name, environment, registry);
            const Strings replaced =
                bridge_ ? project::replaced_by(project::bridge_fit(program, machine, registry),
                                               registry)
                        : store::bridged_in(session.environment());
            return project::without_bridged(std::move(program), replaced, registry);
        };
        auto program = read(activation::without_switch(session.environment()));
        if (!has(program.dependencies, std::nullopt, &binary::Dependency::path) ||
            !project::toolkit_for(program, session.store()))
            return program;
        const auto launch = activation::launch_for(
            program, session.store(), session.outer_environment(), [&] { return machine; });
        return read(launch.environment);
    }

    static Json json_of(const provision::WarmJob& job, const provision::WarmResult& result) {
        const auto seconds = [](std::chrono::duration<double> time) { return time.count(); };
        return {{"capability", format("{}", job.gpu)},
                {"units", job.units.size()},
                {"ptx_bytes", project::ptx_size(job.units)},
                {"workers", result.workers},
                {"seconds", seconds(result.taken)},
                {"seconds_of_all_units", seconds(result.sum_of_units)},
                {"seconds_of_slowest_unit", seconds(result.slowest_unit)},
                {"failures", result.failures}};
    }

    Strings paths_;
    bool bridge_ = false;
    Parser::Text jobs_;
    bool json_ = false;
};

} // namespace

CommandPtr make_warm() {
    return std::make_unique<Warm>();
}

} // namespace cudaenv::cli
