#pragma once

#include "registry/registry.hpp"
#include "store/package.hpp"
#include "store/settings.hpp"

namespace cudaenv {

/// The packages on this machine, and the folders that cudaenv keeps. Reading takes no lock:
/// a package appears under its name in one rename, whole.
class Store {
public:
    explicit Store(const Environment& environment);

    const Settings& settings() const { return settings_; }
    const Registry& registry() const { return registry_; }

    /// Every package of a product, oldest first.
    std::vector<Package> packages(Product product,
                                  Provenance furthest = Provenance::discovered) const;

    /// The newest package that satisfies a request; for a library, one that suits `toolkit`.
    std::optional<Package> find(Product product, const Version& request,
                                const std::optional<Version>& toolkit = {}) const;

    /// As find(), among the packages that cudaenv installed.
    std::optional<Package> find_managed(Product product, const Version& request,
                                        const std::optional<Version>& toolkit = {}) const;

    /// Adopts a toolkit that is already there.
    Package link(const fs::path& path) const;

    /// Deletes a package that we installed, or forgets a linked one. Refuses any other.
    void remove(const Package& package) const;

    /// Creates the root if need be, and checks that this cudaenv may write to it.
    void prepare() const;

    /// Removes what interrupted runs left behind. Call it with the lock held.
    void recover() const;

    /// A text that changes whenever the answers of find() could.
    std::string change_stamp() const;

    fs::path home_for(Product product, const Version& version,
                      const std::optional<Version>& cuda) const;
    fs::path lock_file() const { return settings_.root / "lock"; }
    fs::path staging() const { return settings_.root / "staging"; }
    fs::path views() const { return settings_.root / "views"; }
    fs::path cache() const { return settings_.root / "cache"; }
    fs::path compiler_cache() const { return cache() / "compilers"; }

private:
    std::vector<Package> managed(Product product) const;
    std::optional<Package> best(std::vector<Package> packages, const Version& request,
                                const std::optional<Version>& toolkit) const;

    Settings settings_;
    Registry registry_;
    std::vector<fs::path> module_path_;
};

} // namespace cudaenv
