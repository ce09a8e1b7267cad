// Filling the driver's cache of compiled PTX before a program starts.

#pragma once

#include "project/first_start.hpp"

namespace cudaenv::provision {

/// The work for GPUs of one capability.
struct WarmJob {
    registry::Capability gpu;
    project::PtxUnits units;
};

/// One for each kind of GPU for which there is PTX to compile.
std::vector<WarmJob> warm_jobs(const std::vector<binary::Program>& programs,
                               const machine::Machine& machine, const registry::Registry& registry);

struct WarmResult {
    std::size_t workers = 0;
    std::chrono::milliseconds taken{};
    std::chrono::milliseconds sum_of_units{};
    std::chrono::milliseconds slowest_unit{};
    Strings failures; ///< one for each unit that was not compiled
};

/// Reports its progress on standard error. Whatever was finished stays in the driver's cache, so
/// after an interruption it need only be called again. `environment` is the program's.
WarmResult warm(const WarmJob& job, std::size_t cores, const Environment& environment);

/// Asks the driver whether its cache lacks some of the work. False where it cannot be asked.
bool is_cold(const WarmJob& job, const Environment& environment);

/// Why the driver would keep nothing that it compiles; nothing if it would.
std::optional<std::string> why_no_cache(const Environment& environment);

} // namespace cudaenv::provision
