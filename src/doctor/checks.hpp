#pragma once

// Each check is a pure function from facts to findings.

#include "binary/verdict.hpp"
#include "doctor/facts.hpp"
#include "doctor/finding.hpp"

namespace cudaenv {

using Check = Findings (*)(const Facts&, const Registry&);

std::vector<Check> driver_checks();
std::vector<Check> toolkit_checks();
std::vector<Check> shell_checks();
std::vector<Check> program_checks();
std::vector<Check> python_checks();
std::vector<Check> trial_checks();

/// The root causes among all that the checks find.
Findings diagnose(const Facts& facts, const Registry& registry);

enum class Verdict { verified, unverified, broken };
constexpr auto names(Verdict /*unused*/) {
    return std::array{"verified", "unverified", "broken"};
}
Verdict verdict_of(const Facts& facts, const Findings& findings);

/// What would happen if the program ran.
struct Forecast {
    Judgement code;                   ///< on the GPU where it fares worst
    std::optional<std::string> error; ///< the cudaError that it would get
};
Forecast forecast(const Facts& facts, const Registry& registry);

Loading loading_on(Capability gpu, const Facts& facts, const Registry& registry);

/// Whether CUDA_VISIBLE_DEVICES leaves no GPU.
bool hides_all_gpus(const Facts& facts);

/// Which toolkits suit this machine, and the command that takes the newest.
std::string advise_toolkit(const Facts& facts, const Registry& registry);

/// The finding for a library that the loader cannot find.
Finding missing_library(const Dependency& dependency, const Facts& facts, const Registry& registry);

/// Of the series that would serve, the newest that suits the machine best.
Version best_series(const std::vector<Version>& candidates, const Machine& machine,
                    const Registry& registry);

} // namespace cudaenv
