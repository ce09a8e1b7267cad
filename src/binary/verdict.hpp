#pragma once

#include "binary/fat_binary.hpp"

namespace cudaenv {

/// How GPU code fares on a GPU, from best to worst.
enum class Fate { unknown, native, jit, partial, fails };
constexpr auto names(Fate /*unused*/) {
    return std::array{"unknown", "native", "jit", "partial", "fails"};
}

/// Why code cannot be loaded.
enum class Obstacle { no_image, link_fails, ptx_too_new, jit_disabled };

/// What the driver would have to work with.
struct Loading {
    Capability gpu;
    std::optional<Version> newest_ptx;
    bool force_jit = false;   ///< CUDA_FORCE_PTX_JIT
    bool disable_jit = false; ///< CUDA_DISABLE_PTX_JIT
};

struct Judgement {
    Fate fate = Fate::unknown;
    std::optional<Obstacle> obstacle;
    // Containers with kernels, by how they would load.
    std::size_t native = 0;
    std::size_t jit = 0;
    std::size_t unusable = 0;
};

/// NVIDIA's own libraries hold containers meant for one architecture each and choose among them,
/// so `dispatches` makes any native kernels enough.
Judgement judge(const GpuCode& code, const Loading& loading, bool dispatches);

} // namespace cudaenv
