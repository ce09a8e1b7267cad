#pragma once

// Where each member of each kind of archive goes in the standard layout.

#include "registry/registry.hpp"

namespace cudaenv {

/// From a path in an archive to a place in the package; none for what is left out.
using Placement = std::function<std::optional<fs::path>(const fs::path&)>;

/// The first part of a path, and the rest.
std::pair<std::string, fs::path> split_first(const fs::path& path);

/// For a path relative to a toolkit's root.
std::optional<fs::path> place_in_toolkit(const fs::path& path, std::string_view component);

/// For a path relative to the root of a cuDNN or NCCL.
std::optional<fs::path> place_in_library(const fs::path& path);

/// For a runfile of any era, or a patch. Leaves out the driver, and components not in `wanted`.
std::optional<fs::path> place_from_runfile(const fs::path& path, const Strings& wanted,
                                           const Registry& registry);

} // namespace cudaenv
