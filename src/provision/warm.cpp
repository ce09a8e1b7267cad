#include "provision/warm.hpp"

#include "base/ranges.hpp"
#include "os/folders.hpp"
#include "os/system.hpp"
#include "os/terminal.hpp"
#include "registry/queries.hpp"

#include <mutex>

namespace cudaenv::provision {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

machine::Answer<machine::LoadReport> load(const project::PtxUnits& units, registry::Capability gpu,
                                          Environment environment, std::chrono::seconds limit) {
    environment.set("CUDA_MODULE_LOADING", "EAGER");
    if (const auto cache = environment.value("CUDA_CACHE_PATH"); !cache.empty())
        environment.set("CUDA_CACHE_PATH",
                        os::absolute_path(cache).text()); // the probe runs elsewhere
    return machine::ask_probe<machine::LoadReport>(
        {.task = machine::ProbeTask::load,
         .capabilities = {gpu},
         .fat_binaries = map(units, &project::PtxUnit::place)},
        environment, limit);
}

/// One line that is rewritten on a terminal; elsewhere, a line for each tenth.
class WarmProgress {
public:
    explicit WarmProgress(const project::PtxUnits& units)
        : count_(units.size()), size_(project::ptx_size(units)) {}

    void add(const project::PtxUnits& batch) {
        const auto before = percent();
        done_ += batch.size();
        done_size_ += project::ptx_size(batch);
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

void note_loads(const project::PtxUnits& batch, const machine::Answer<machine::LoadReport>& answer,
                WarmResult& result) {
    for (std::size_t i = 0; i < batch.size(); ++i) {
        const auto unit =
            format("the unit at byte {} of {}", batch[i].place.offset, batch[i].place.file);
        if (!answer.report) {
            result.failures.push_back(format("{}: the driver's process {}", unit, answer.failure));
            continue;
        }
        const machine::Load& one = answer.report->loads.at(i);
        if (one.status != machine::cuda_success)
            result.failures.push_back(format("{}: the driver gave error {}", unit, one.status));
        const std::chrono::milliseconds taken(one.milliseconds);
        result.sum_of_units += taken;
        result.slowest_unit = std::max(result.slowest_unit, taken);
    }
}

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
    WarmProgress progress(units);
    std::mutex mutex;
    // A GPU that is nearly full, or is for one process only, has no room for every worker's
    // context.
    auto batches = project::in_batches(units, result.workers);
    for (std::size_t workers = result.workers; !batches.empty(); workers /= 2) {
        std::vector<project::PtxUnits> put_off;
        os::in_parallel(batches.size(), workers, [&](std::size_t i) {
            const auto answer = load(batches[i], job.gpu, environment, 12h);
            const std::scoped_lock lock(mutex);
            if (os::DeferredInterrupt::has_come())
                return;
            const int refusal = answer.report ? answer.report->start_error : machine::cuda_success;
            if (machine::means_busy(refusal) && workers > 1)
                return put_off.push_back(batches[i]);
            if (refusal != machine::cuda_success)
                throw Error("the GPU cannot be used: the driver gave error {}", refusal)
                    .with_hint("run `cudaenv doctor`");
            note_loads(batches[i], answer, result);
            progress.add(batches[i]);
        });
        batches = std::move(put_off);
    }
    result.taken = std::chrono::duration_cast<std::chrono::milliseconds>(Clock::now() - start);
    return result;
}

bool is_cold(const WarmJob& job, const Environment& environment) {
    Environment without_compiler = environment; // it still takes what its cache has
    without_compiler.set("CUDA_DISABLE_PTX_JIT", "1");
    const auto answer = load(project::samples_of(job.units), job.gpu, without_compiler, 60s);
    return answer.report &&
           has(answer.report->loads, machine::cuda_jit_disabled, &machine::Load::status);
}

std::optional<std::string> why_no_cache(const Environment& environment) {
    if (environment.value("CUDA_CACHE_DISABLE") == "1")
        return "CUDA_CACHE_DISABLE forbids the driver to keep what it compiles";
    return std::nullopt;
}

} // namespace cudaenv::provision
