#pragma once

#include "binary/elf.hpp"
#include "os/environment.hpp"

namespace cudaenv {

/// The steps of glibc's search, in order.
enum class Route { rpath, library_path, runpath, cache, system, by_path };
constexpr auto names(Route /*unused*/) {
    return std::array{"RPATH",        "LD_LIBRARY_PATH", "RUNPATH",
                      "loader cache", "system folder",   "full path"};
}

struct Dependency {
    std::string soname;
    std::optional<fs::path> path;
    std::optional<Route> route;
    fs::path needed_by;
};

/// Predicts where glibc's loader finds libraries, without running anything.
class Loader {
public:
    explicit Loader(const Environment& environment, const fs::path& cache = "/etc/ld.so.cache");

    /// Everything that loading `file` loads, in the loader's order. `opened` are names that the
    /// file passes to dlopen.
    std::vector<Dependency> dependencies(const fs::path& file, const Strings& opened = {}) const;

private:
    struct Loaded;

    const ElfObject* object_at(const fs::path& path) const;
    Dependency find(const std::string& soname, const Loaded& from, const Loaded& first) const;

    Strings library_path_;
    std::multimap<std::string, fs::path> cache_;
    mutable std::map<fs::path, std::optional<ElfObject>> objects_;
};

/// The sonames and files in the contents of an ld.so.cache.
std::multimap<std::string, fs::path> parse_loader_cache(std::string_view bytes);

} // namespace cudaenv
