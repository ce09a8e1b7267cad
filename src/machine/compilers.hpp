#pragma once

#include "base/version.hpp"
#include "os/environment.hpp"

namespace cudaenv {

/// A gcc with its g++.
struct Compiler {
    Version version;
    fs::path gcc;
    fs::path gxx;

    /// Whether an nvcc whose newest supported gcc is `limit` accepts it.
    bool is_within(const Version& limit) const { return version.first(limit.size()) <= limit; }
};

/// conda-forge has no older one.
inline Version oldest_fetchable_gcc() {
    return {7};
}

/// The gcc that nvcc would run: the first on PATH, whatever CC says. Versions are remembered in
/// `cache`, so that a switch does not have to run a compiler.
std::optional<Compiler> default_compiler(const Environment& environment, const fs::path& cache);

/// Every gcc on PATH, versioned names included, and in Red Hat's toolsets.
std::vector<Compiler> installed_compilers(const Environment& environment, const fs::path& cache);

} // namespace cudaenv
