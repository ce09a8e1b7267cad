#pragma once

#include "os/environment.hpp"

#include <chrono>

namespace cudaenv {

enum class Source { nvidia, runfile, conda };
constexpr auto names(Source /*unused*/) {
    return std::array{"nvidia", "runfile", "conda"};
}

/// Whether a switch puts the toolkit on LD_LIBRARY_PATH.
enum class LibraryPath { automatic, toolkit, off };
constexpr auto names(LibraryPath /*unused*/) {
    return std::array{"auto", "toolkit", "off"};
}

/// A value that remembers the file or variable that set it.
template <class T>
struct Setting {
    T value;
    std::string origin;
};

/// /etc/cudaenv/config.toml, then the root's config.toml, then the environment.
struct Settings {
    fs::path root;
    std::vector<fs::path> shared_roots;
    std::optional<std::vector<fs::path>> discover; ///< replaces the usual places
    std::optional<Setting<Source>> source;
    std::optional<Setting<std::string>> mirror;
    std::optional<std::string> offline; ///< what turned the network off
    std::optional<fs::path> ca_bundle;
    LibraryPath library_path = LibraryPath::automatic;
    std::chrono::seconds stall_limit{30};
    std::chrono::seconds gpu_limit{60};

    static Settings load(const Environment& environment);

    std::vector<fs::path> files() const;

    /// Our own root, then the shared ones.
    std::vector<fs::path> roots() const;
};

} // namespace cudaenv
