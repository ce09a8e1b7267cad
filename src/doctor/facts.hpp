#pragma once

// Everything that the checks look at, as plain values. gather.hpp fills them in.

#include "activation/selection.hpp"
#include "binary/program.hpp"
#include "machine/frameworks.hpp"
#include "machine/msvc.hpp"
#include "machine/probe.hpp"
#include "planner/catalogue.hpp"
#include "platform/host.hpp"
#include "project/bridging.hpp"
#include "project/first_start.hpp"

namespace cudaenv::doctor {

struct PinFacts {
    std::string origin; ///< the file or variable
    Strings use_flags;
    std::optional<Error> invalid;
    std::optional<Error> missing;
    bool names_gcc = false;
    bool is_applied = false;            ///< this process's environment has the switch
    bool hook_loaded = false;           ///< in the shell that started cudaenv
    std::optional<Path> file_with_hook; ///< the start-up file from which a new shell would load it
};

/// nvcc's host compiler on Windows.
struct MsvcFacts {
    std::optional<Version> in_use; ///< the toolset that nvcc would run
    std::vector<Version> installed;
    machine::MsvcLimits limits;
};

struct ToolkitFacts {
    Version version;
    Path prefix;
    bool is_libraries_only = false; ///< by design, as conda's are before 12
    bool has_nvcc = false;
    bool has_runtime = false;
    Strings missing; ///< the usual libraries that it lacks
    std::optional<Error> unreadable;
    std::optional<Version> nvcc;
    std::optional<Version> headers;
    std::optional<Version> runtime;
    std::vector<registry::Capability> architectures;
    std::optional<Version> gcc_limit;
    std::optional<Version> gcc;               ///< the one that nvcc would run
    std::optional<MsvcFacts> msvc;            ///< on Windows, in place of those two
    std::optional<Version> bridge;            ///< the toolkit that serves its maths libraries
    std::optional<Version> first_glibc_clash; ///< the oldest glibc that its headers clash with

    bool nvcc_has_compiler() const {
        if (msvc)
            return msvc->in_use && !msvc->limits.objection_to(*msvc->in_use);
        return gcc && (!gcc_limit || machine::Compiler{*gcc}.is_within(*gcc_limit));
    }
};

/// A build folder of CMake's or Meson's that remembers another toolkit.
struct BuildCache {
    Path file;
    std::string toolkit;
    bool exists = true;
    CommandLine reset;
};

struct ShellFacts {
    enum class Home { unset, toolkit, list, bin_folder, missing, unreadable, not_a_toolkit };

    Home home = Home::unset;
    std::string cuda_home;
    std::optional<std::string> other_cuda_path; ///< CUDA_PATH, if it is not CUDA_HOME
    bool home_is_selected = false;
    std::optional<Path> first_nvcc;
    bool first_nvcc_is_selected = false;
    std::optional<Path> hidden_nvcc; ///< CUDA_HOME's, if it is on PATH behind another
    bool has_unsafe_library_path = false;

    std::optional<std::string> leftover_entry; ///< of an ended switch, which conda put back
};

/// What the environment tells the driver and the loader.
struct DriverSettings {
    std::optional<std::string> visible_devices;
    std::optional<Path> stub; ///< a libcuda stub on the library path
    bool force_jit = false;
    bool disable_jit = false;
};

/// Two Python packages whose files show that they do not go together.
struct PackageClash {
    enum class Kind { requirement, symbol, shared_file };
    Kind kind{};
    machine::Distribution package;
    machine::Distribution other;
    std::string detail; ///< the version that is required, the symbol that is missing, or the file
};

struct PythonFacts {
    Path prefix;
    std::vector<machine::Framework> frameworks;
    std::vector<machine::Framework> without_cuda;
    std::vector<machine::Distribution> packages;
    std::vector<PackageClash> clashes;
    std::optional<Version> conda_runtime;
    bool has_own_headers = false; ///< of the CUDA runtime, from a wheel or from conda
    std::vector<binary::CodeFile> framework_code;
    std::vector<std::pair<binary::Dependency, Path>> shadowed; ///< with the wheel's own copy
    std::vector<binary::Dependency> missing;
};

/// The ptxas that a Python package would start.
struct Assembler {
    std::string user;
    std::optional<Version> made_for; ///< the CUDA that its user was built for
    Path file;
    Version version;
};

struct LoadedLibrary {
    Path path;
    std::optional<Version> version;
    Path owner;                          ///< the toolkit, wheel set or folder that it belongs to
    std::optional<Version> file_version; ///< as a DLL's properties show it
};

struct LibraryCall {
    std::string library; ///< "cublas"
    bool ran = false;    ///< false if it would have meant minutes of JIT
    std::optional<std::string> failure;
    bool was_busy = false; ///< it did not run, as the GPU had no room
};

/// The smoke test.
struct SmokeTest {
    enum class Compiler { nvcc, nvrtc };

    Compiler compiler = Compiler::nvcc;
    std::optional<std::string> failure; ///< it did not compile, crashed or hung
    machine::KernelReport report;
    std::vector<LoadedLibrary> loaded;
    std::vector<LibraryCall> libraries;

    /// Whether the kernel ran, and gave the right numbers on every visible GPU that was free.
    bool passed() const;
};
constexpr auto names(SmokeTest::Compiler /*unused*/) {
    using enum SmokeTest::Compiler;
    return std::to_array<Name<SmokeTest::Compiler>>({{nvcc, "nvcc"}, {nvrtc, "nvrtc"}});
}

/// What is wrong with one GPU's result, if anything is. Being busy is no fault.
std::optional<std::string> fault_of(const machine::GpuRun& run);

struct Facts {
    machine::Machine machine;
    std::size_t hidden_gpus = 0; ///< left out of `machine`, as CUDA_VISIBLE_DEVICES hides them
    machine::DriverReport driver;
    std::optional<std::string> driver_failure; ///< the probe crashed or hung
    DriverSettings driver_settings;
    /// The CUDA of a compatibility driver of ours: on the library path, and counted in `machine`.
    std::optional<Version> compat_in_environment;
    std::optional<Version> compat;
    platform::Host host;
    planner::Catalogue catalogue; ///< only what the settings say

    bool gpu_required = false;

    std::optional<PinFacts> pin;
    std::optional<Version> pinned; ///< the CUDA that the pin asks for
    std::optional<ToolkitFacts> toolkit;
    std::optional<ShellFacts> shell;
    std::vector<BuildCache> stale_caches;
    std::optional<Path>
        bypassing_makefile; ///< one that names the system's toolkit, which is not the pin
    std::optional<PythonFacts> python;
    std::vector<Assembler> assemblers;
    std::optional<binary::Program> program;
    std::optional<project::BridgeFit> bridge_fit;
    project::PtxUnits ptx_at_start; ///< what the driver compiles before the program does anything
    std::optional<std::vector<LoadedLibrary>> process;
    std::optional<SmokeTest> smoke_test;

    /// Where libraries that something lacks can be found on this machine, by soname.
    std::map<std::string, Path> copies;

    // Of the things that a log names.
    bool lacks_logged_folder = false; ///< so the log is from another machine
    Strings in_toolkit;               ///< the headers and libraries that the toolkit does hold

    /// Why CUDA did not start, from the smoke test or else the probe.
    int start_error() const {
        return smoke_test && smoke_test->report.error != machine::cuda_success
                   ? smoke_test->report.error
                   : driver.start_error;
    }
};

} // namespace cudaenv::doctor
