#include "cli/first_start.hpp"

#include "activation/change.hpp"
#include "activation/undo_log.hpp"
#include "os/system.hpp"
#include "os/terminal.hpp"

namespace cudaenv::cli {

Environment with_large_cache(const Environment& environment) {
    activation::Change change;
    activation::enlarge_driver_cache(change, environment);
    return activation::with_change(environment, change);
}

provision::WarmResult warm_and_check(const provision::WarmJob& job, std::size_t cores,
                                     const Environment& environment) {
    if (const auto reason = provision::why_no_cache(environment))
        throw Error("{}", *reason).with_hint("unset it");
    const Environment roomy = with_large_cache(environment);
    auto result = provision::warm(job, cores, roomy);
    if (!result.failures.empty()) {
        os::notice(
            format("{} of the {} units could not be compiled, and calls that reach them will "
                   "fail. The first was {}",
                   result.failures.size(), job.units.size(), result.failures.front()));
    } else if (provision::is_cold(job, roomy)) {
        throw Error("the driver did not keep what it compiled")
            .with_hint("see that its cache, CUDA_CACHE_PATH or else ~/.nv/ComputeCache, can be "
                       "written and has room");
    } else {
        os::notice(format("done in {} s; the driver keeps the result until it is upgraded",
                          std::chrono::ceil<std::chrono::seconds>(result.taken).count()));
    }
    return result;
}

void offer_to_warm(const provision::WarmJob& job, const CommandLine& command,
                   provision::Consent consent, const Environment& environment) {
    const std::uint64_t size = project::ptx_size(job.units);
    if (!project::is_slow_to_compile(size))
        return;
    const auto work =
        format("the driver must compile {} of PTX for this GPU, on one core", human_size(size));
    if (const auto reason = provision::why_no_cache(environment))
        return os::notice(format("every start is slow: {}, and {}", work, *reason));
    if (!provision::is_cold(job, environment))
        return;
    os::notice(format("the first start is slow, often for many minutes: {}", work));
    if (consent == provision::Consent::given ||
        os::confirm("Compile it on all cores first?", os::Default::yes))
        warm_and_check(job, os::core_count(), environment);
    else
        os::notice(format("{} does that on all cores", command.str()));
}

} // namespace cudaenv::cli
