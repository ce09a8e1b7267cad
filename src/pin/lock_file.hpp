#pragma once

#include "pin/scope.hpp"
#include "store/installer.hpp"

namespace cudaenv {

/// cudaenv.lock: for each platform, exactly what a pin stood for. Like a pin it holds no address,
/// so a stranger's lock can only refuse bytes, never choose where they come from.
struct LockFile {
    std::map<os::Platform, std::vector<Plan>> platforms;

    /// The entry for this machine's platform.
    const Plan* find(Product product) const;

    /// How this lock and a pin disagree, if they do.
    std::optional<std::string> conflict_with(const Pin& pin, const Registry& registry) const;

    std::string text() const;
    static LockFile parse(std::string_view bytes, std::string_view origin);
};

/// Where the lock of a pin is; empty for a pin that is not a folder's.
fs::path lock_path(const PinSite& site);

std::optional<LockFile> read_lock(const PinSite& site);

} // namespace cudaenv
