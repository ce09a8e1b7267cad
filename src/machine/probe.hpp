#pragma once

// What cudaenv asks of cudaenv-probe, the only part of it that opens the driver.

#include "machine/machine.hpp"
#include "os/process.hpp"

namespace cudaenv::machine {

/// `system` is `driver` without touching the driver: only what the C library says.
enum class ProbeTask { system, driver, kernel, library, ptx, context, load };

constexpr auto names(ProbeTask /*unused*/) {
    using enum ProbeTask;
    return std::to_array<Name<ProbeTask>>({{system, "system"},
                                           {driver, "driver"},
                                           {kernel, "kernel"},
                                           {library, "library"},
                                           {ptx, "ptx"},
                                           {context, "context"},
                                           {load, "load"}});
}

struct FatBinary {
    Path file;
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    bool is_relocatable = false; ///< built with -rdc
};

struct ProbeRequest {
    ProbeTask task = ProbeTask::driver;
    Paths libraries; ///< the runtime, then the library to try
    /// Those that NVRTC can compile for, or the one to make a context on.
    std::vector<registry::Capability> capabilities;
    int gpu = 0;                         ///< the one to try a library on
    Version ptx;                         ///< the version of PTX that the driver must compile
    std::optional<FatBinary> fat_binary; ///< to load
};

/// The codes that the driver and runtime APIs share, where cudaenv tells them apart.
enum CudaStatus : int {
    cuda_success = 0,
    cuda_out_of_memory = 2,
    cuda_stub_library = 34,
    cuda_insufficient_driver = 35,
    cuda_devices_unavailable = 46,
    cuda_no_device = 100,
    cuda_invalid_device = 101,
    cuda_jit_disabled = 223,
    cuda_system_not_ready = 802,
    cuda_driver_mismatch = 803,
    cuda_compat_unsupported = 804,
};

/// Whether a GPU could not be used because its memory is full, or another process holds it.
constexpr bool means_busy(int status) {
    return status == cuda_out_of_memory || status == cuda_devices_unavailable;
}

struct DriverReport {
    std::optional<Path> library; ///< the driver's library that the loader chose
    std::optional<Version> cuda;
    std::optional<Version> version;
    std::vector<Gpu> gpus;
    /// The GPUs that CUDA itself lists. It is started only where NVML's answer leaves doubt.
    std::optional<std::vector<Gpu>> visible;
    int start_error = cuda_success;
    int nvml_error = 0;
    std::optional<Version> glibc;
    Strings failures; ///< why something above is not known
};

struct GpuRun {
    std::string name;
    registry::Capability capability;
    int error = cuda_success;
    std::string error_name;
    std::vector<unsigned> values;
};

/// What the smoke test prints, whether nvcc or NVRTC compiled it.
struct KernelReport {
    unsigned runtime = 0;
    int error = cuda_success; ///< from counting the GPUs
    std::string error_name;
    std::vector<GpuRun> gpus;
    std::string maps; ///< as os::own_memory_map() gives it
};

struct LibraryReport {
    std::optional<std::string> failure;
    bool was_busy = false; ///< the GPU had no room for the call
};

/// On making a context, or on loading a fat binary into it.
struct LoadReport {
    int status = cuda_success;
    std::uint64_t milliseconds = 0;
};

/// A child's report, or why there is none.
template <class Report>
struct Answer {
    std::optional<Report> report;
    std::string failure;
};

template <class Report>
Answer<Report> read_answer(const os::Outcome& outcome);

template <class Report>
Answer<Report> ask_probe(const ProbeRequest& request, const Environment& environment,
                         std::chrono::seconds time_limit);

/// A probe that stays for one fat binary after another, because a context is slow to make.
class CodeLoader {
public:
    /// The time limit is for each step. After an answer without a report, the probe is gone.
    CodeLoader(const Environment& environment, std::chrono::seconds time_limit);

    /// The first step: it makes a context on a GPU of that capability.
    Answer<LoadReport> start(registry::Capability gpu);
    /// That leaves the compiled PTX in the driver's cache.
    Answer<LoadReport> load(const FatBinary& code);

private:
    os::Conversation probe_;
};

/// The machine as a driver report describes it.
Machine machine_of(const registry::Registry& registry, const DriverReport& report);

} // namespace cudaenv::machine
