#pragma once

// Python environments, read from their files. Nothing is imported or run.

#include "os/environment.hpp"
#include "registry/registry.hpp"

namespace cudaenv {

struct PythonEnvironment {
    fs::path prefix;
    std::vector<fs::path> site_packages;

    /// The environment at a prefix, or the one that an interpreter belongs to.
    static PythonEnvironment at(const fs::path& prefix_or_interpreter);

    /// The CUDA libraries that wheels brought.
    std::vector<fs::path> wheel_libraries() const;

    /// A file of the wheels' compiler parts, such as "bin/ptxas".
    std::optional<fs::path> wheel_tool(std::string_view file) const;

    /// The version of the CUDA runtime that conda put in this environment.
    std::optional<Version> conda_runtime() const;
};

/// A text that changes when the packages of active_python() do. It lists no large folder.
std::string python_stamp(const Environment& environment, const fs::path& project);

/// The active virtualenv, else the active conda environment, else a .venv in `project`. A conda
/// base environment, which is active by default, yields to a .venv.
std::optional<PythonEnvironment> active_python(const Environment& environment,
                                               const fs::path& project);

enum class FrameworkName { pytorch, tensorflow, jax, cupy };
constexpr auto names(FrameworkName /*unused*/) {
    return std::array{"PyTorch", "TensorFlow", "JAX", "CuPy"};
}

struct Framework {
    FrameworkName name{};
    std::optional<Version> version;
    Version cuda;                 ///< a series, or a major version if any of its series will do
    std::optional<Version> cudnn; ///< set only if the environment does not bring its own
    fs::path folder;

    std::string describe() const;
};

/// The CUDA builds of frameworks in the environment, in the order of FrameworkName.
std::vector<Framework> find_frameworks(const PythonEnvironment& python, const Registry& registry);

} // namespace cudaenv
