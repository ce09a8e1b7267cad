#include "provision/warm.hpp"

#include "os/folders.hpp"
#include "os/system.hpp"
#include "os/terminal.hpp"
#include "registry/queries.hpp"

#include <atomic>
#include <mutex>

namespace cudaenv::provision {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// The program's environment, as a probe needs it in order to fill the same cache.
Environment for_loading(Environment environment) {
    environment.set("CUDA_MODULE_LOADING", "EAGER");
    // The probe runs in another folder.
    if (const auto cache = environment.value("CUDA_CACHE_PATH"); !cache.empty())
        environment.set("CUDA_CACHE_PATH", os::absolute_path(cache).text());
    return environment;
}

/// Why a step failed; nothing if it did not.
std::optional<std::string> failure_in(const machine::Answer<machine::LoadReport>& answer) {
    if (!answer.report)
        return format("the driver's process {}", answer.failure);
    if (answer.report->status != machine::cuda_success)
        return format("the driver gave error {}", answer.report->status);
    return std::nullopt;
}

/// One line that is rewritten on a terminal; elsewhere, a line for each tenth.
class WarmProgress {
public:
    explicit WarmProgress(const project::PtxUnits& units)
        : count_(units.size()), size_(project::ptx_size(units)) {}

    void add(const project::PtxUnit& unit) {
        const auto before = percent();
        ++done_;
        done_size_ += unit.ptx_size;
        const auto line =
            format("compiled {} of {} units, {}% of the PTX", done_, count_, percent());
        if (os::is_terminal(os::Stream::error))
            os::write(os::Stream::error, format("\r{}{}", line, done_ == count_ ? "\n" : ""));
        else if (percent() / 10 > before / 10)
            os::notice(line);
    }

private:
    std::uint64_t percent() const { return done_size_ * 100 / std::max<std::uint64_t>(size_, 1); }

    std::size_t count_;
    std::uint64_t size_;
    std::size_t done_ = 0;
    std::uint64_t done_size_ = 0;
};

/// A job under way. Each worker takes the largest unit that is left.
class Warming {
public:
    Warming(const WarmJob& job, const Environment& environment, WarmResult& result)
        : job_(job), environment_(for_loading(environment)), progress_(job.units), result_(result) {
    }

    bool has_units_left() const {
        return next_ < job_.units.size() && !os::DeferredInterrupt::has_come();
    }

    /// Why the last worker that gave up could not use the GPU.
    const std::string& refusal() const { return refusal_; }

    /// One worker's share. If a unit crashes the driver's process, a new one takes the next.
    void work() {
        while (has_units_left()) {
            machine::CodeLoader loader(environment_, 12h);
            if (auto failure = failure_in(loader.start(job_.gpu))) {
                const std::scoped_lock lock(mutex_);
                refusal_ = std::move(*failure);
                return;
            }
            load_with(loader);
        }
    }

private:
    void load_with(machine::CodeLoader& loader) {
        for (std::size_t i = next_++; i < job_.units.size(); i = next_++) {
            const auto answer = loader.load(job_.units[i].place);
            if (os::DeferredInterrupt::has_come())
                return;
            note(job_.units[i], answer);
            if (!answer.report)
                return;
        }
    }

    void note(const project::PtxUnit& unit, const machine::Answer<machine::LoadReport>& answer) {
        const std::scoped_lock lock(mutex_);
        if (const auto failure = failure_in(answer))
            result_.failures.push_back(format("the unit at byte {} of {}: {}", unit.place.offset,
                                              unit.place.file, *failure));
        const std::chrono::milliseconds taken(answer.report ? answer.report->milliseconds : 0);
        result_.sum_of_units += taken;
        result_.slowest_unit = std::max(result_.slowest_unit, taken);
        progress_.add(unit);
    }

    const WarmJob& job_;
    Environment environment_;
    std::atomic<std::size_t> next_ = 0;

    std::mutex mutex_; ///< for the rest
    WarmProgress progress_;
    WarmResult& result_;
    std::string refusal_;
};

} // namespace

std::vector<WarmJob> warm_jobs(const std::vector<binary::Program>& programs,
                               const machine::Machine& machine,
                               const registry::Registry& registry) {
    const auto newest_ptx =
        machine.driver_cuda ? std::optional(registry::newest_ptx(registry, *machine.driver_cuda))
                            : std::nullopt;
    std::vector<WarmJob> jobs;
    for (const auto gpu : machine.capabilities())
        if (auto units = project::ptx_units(programs, {gpu, newest_ptx}, registry); !units.empty())
            jobs.push_back({gpu, std::move(units)});
    return jobs;
}

WarmResult warm(const WarmJob& job, std::size_t cores, const Environment& environment) {
    const project::PtxUnits& units = job.units;
    WarmResult result{project::workers_for(units, cores, os::available_memory())};
    os::notice(
        format("compiling {} of PTX for capability {}, in {} units on {} cores; Ctrl-C stops "
               "it, and what is finished is kept",
               human_size(project::ptx_size(units)), job.gpu, units.size(), result.workers));
    const auto start = Clock::now();
    const os::DeferredInterrupt interrupt;
    Warming warming(job, environment, result);
    // A GPU that is nearly full, or is for one process only, has no room for every worker's
    // context. Those that get one do all the work; if none does, fewer try.
    for (std::size_t workers = result.workers; warming.has_units_left(); workers /= 2) {
        if (workers == 0)
            throw Error("the GPU cannot be used: {}", warming.refusal())
                .with_hint("run `cudaenv doctor`");
        os::in_parallel(workers, workers, [&](std::size_t /*worker*/) { warming.work(); });
    }
    result.taken = std::chrono::duration_cast<std::chrono::milliseconds>(Clock::now() - start);
    return result;
}

bool is_cold(const WarmJob& job, const Environment& environment) {
    Environment without_compiler = environment; // it still takes what its cache has
    without_compiler.set("CUDA_DISABLE_PTX_JIT", "1");
    machine::CodeLoader loader(for_loading(without_compiler), 60s);
    if (failure_in(loader.start(job.gpu)))
        return false;
    for (const auto& sample : project::samples_of(job.units)) {
        const auto report = loader.load(sample.place).report;
        if (!report)
            return false;
        if (report->status == machine::cuda_jit_disabled)
            return true;
    }
    return false;
}

std::optional<std::string> why_no_cache(const Environment& environment) {
    if (environment.value("CUDA_CACHE_DISABLE") == "1")
        return "CUDA_CACHE_DISABLE forbids the driver to keep what it compiles";
    return std::nullopt;
}

} // namespace cudaenv::provision
