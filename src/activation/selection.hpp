#pragma once

#include "machine/compilers.hpp"
#include "machine/python.hpp"
#include "pin/scope.hpp"
#include "store/store.hpp"

namespace cudaenv {

/// A pin, with the place it came from; none if it came from the command line.
struct Choice {
    Pin pin;
    std::optional<PinSite> site;

    /// " (set by /p/.cuda-version)", or nothing.
    std::string set_by() const;
};

/// A choice made exact by the lock beside its pin.
struct LockedChoice {
    Choice choice;
    std::optional<std::string> notice; ///< why a lock that is there was passed over
};
LockedChoice apply_lock(Choice choice, const Store& store);

/// A pin asks for something that is not on this machine.
class NotInstalled : public Error {
public:
    explicit NotInstalled(Error error) : Error(std::move(error)) {}
};

/// Everything that a choice comes to on this machine.
struct Selection {
    Package toolkit;
    fs::path prefix; ///< the toolkit's own folder, or a view
    std::vector<fs::path> library_folders;
    std::vector<Package> libraries;
    std::optional<Compiler> host_compiler; ///< if nvcc is given another than the default
    std::optional<PythonEnvironment> python;

    bool on_library_path = true;
    std::optional<fs::path> wheel_tools; ///< goes before the toolkit on PATH
    bool wheels_have_libdevice = false;
    Strings notices;

    fs::path nvcc() const { return prefix / "bin/nvcc"; }
    bool has_nvcc() const;
};

/// `environment` must be free of any earlier switch. The pin must not be `system`.
Selection select(const Choice& choice, const Store& store, const Environment& environment);

/// As select(), for a toolkit that is already known.
Selection select(const Package& toolkit, const Choice& choice, const Store& store,
                 const Environment& environment);

/// The newest gcc here, ours included, that passes the test.
std::optional<Compiler> find_compiler(const Store& store, const Environment& environment,
                                      const std::function<bool(const Compiler&)>& suits);

/// The folder in which a .venv goes with this pin.
fs::path project_folder(const std::optional<PinSite>& site);

} // namespace cudaenv
