#pragma once

#include "store/settings.hpp"

namespace cudaenv {

/// The folders in which toolkits are looked for.
std::vector<fs::path> discovery_folders(const Settings& settings);

/// Folders that may be toolkits: those in the usual places, and those that modulefiles name.
std::vector<fs::path> candidate_homes(const Settings& settings,
                                      const std::vector<fs::path>& module_path);

/// The absolute paths in a Tcl or Lua modulefile, with its plain variables filled in.
std::vector<fs::path> paths_in_modulefile(std::string_view text);

} // namespace cudaenv
