#pragma once

#include "base/text.hpp"

namespace cudaenv {

/// docs/troubleshooting.md has an entry for each.
enum class FindingId {
    pin_invalid,
    pin_missing,
    hook_inactive,
    no_toolkit,
    toolkit_incomplete,
    toolkit_mixed,
    host_compiler,
    glibc_headers,
    no_gpu,
    gpu_hidden,
    gpu_unusable,
    stub_driver,
    compat_driver,
    driver_mismatch,
    wsl_linux_driver,
    driver_too_old,
    ptx_newer_than_driver,
    toolkit_predates_gpu,
    toolkit_dropped_gpu,
    cuda_home_wrong,
    nvcc_shadowed,
    stale_build_cache,
    library_path_unsafe,
    library_missing,
    no_kernel_image,
    kernels_partly_missing,
    foreign_program,
    wheel_shadowed,
    framework_mismatch,
    two_cuda_copies,
    smoke_failed,
    library_failed,
    library_untested,
    version_numbers,
    program_fault,
};
constexpr auto names(FindingId /*unused*/) {
    return std::array{"pin-invalid",
                      "pin-missing",
                      "hook-inactive",
                      "no-toolkit",
                      "toolkit-incomplete",
                      "toolkit-mixed",
                      "host-compiler",
                      "glibc-headers",
                      "no-gpu",
                      "gpu-hidden",
                      "gpu-unusable",
                      "stub-driver",
                      "compat-driver",
                      "driver-mismatch",
                      "wsl-linux-driver",
                      "driver-too-old",
                      "ptx-newer-than-driver",
                      "toolkit-predates-gpu",
                      "toolkit-dropped-gpu",
                      "cuda-home-wrong",
                      "nvcc-shadowed",
                      "stale-build-cache",
                      "library-path-unsafe",
                      "library-missing",
                      "no-kernel-image",
                      "kernels-partly-missing",
                      "foreign-program",
                      "wheel-shadowed",
                      "framework-mismatch",
                      "two-cuda-copies",
                      "smoke-failed",
                      "library-failed",
                      "library-untested",
                      "version-numbers",
                      "program-fault"};
}
static_assert(names(FindingId{}).size() == static_cast<std::size_t>(FindingId::program_fault) + 1);

enum class Severity { error, warning, note };
constexpr auto names(Severity /*unused*/) {
    return std::array{"error", "warning", "note"};
}

struct Finding {
    FindingId id{};
    Severity severity{};
    std::string message;
    std::string fix;

    bool operator==(const Finding&) const = default;
};

using Findings = std::vector<Finding>;

/// Drops repeats and the consequences of errors, and puts the gravest first.
Findings root_causes(const Findings& findings);

} // namespace cudaenv
