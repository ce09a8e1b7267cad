#pragma once

#include "binary/fat_binary.hpp"

namespace cudaenv::binary {

/// Why code cannot be loaded.
enum class Obstacle { no_image, link_fails, ptx_too_new, jit_disabled };

/// What the driver would have to work with.
struct Loading {
    registry::Capability gpu;
    std::optional<Version> newest_ptx;
    bool force_jit = false;   ///< CUDA_FORCE_PTX_JIT
    bool disable_jit = false; ///< CUDA_DISABLE_PTX_JIT
};

/// How GPU code fares on a GPU.
struct CodeVerdict {
    enum class Kind { unknown, native, jit, partial, fails };

    Kind kind = Kind::unknown;
    std::optional<Obstacle> obstacle;
    // Containers with kernels, by how they would load.
    std::size_t native = 0;
    std::size_t jit = 0;
    std::size_t unusable = 0;

    bool is_worse_than(const CodeVerdict& other) const;
    /// Takes in the verdict on another file of the same program.
    void add(const CodeVerdict& other);
};

constexpr auto names(CodeVerdict::Kind /*unused*/) {
    using enum CodeVerdict::Kind;
    return std::to_array<Name<CodeVerdict::Kind>>({{unknown, "unknown"},
                                                   {native, "native"},
                                                   {jit, "jit"},
                                                   {partial, "partial"},
                                                   {fails, "fails"}});
}

/// A container whose PTX the driver would compile.
struct PtxSource {
    Extent container;
    std::uint64_t ptx_size = 0;
    bool is_relocatable = false; ///< built with -rdc, so that it is compiled and then linked
};

/// What the driver would compile to load a container: nothing, itself, or what it was linked from.
std::vector<PtxSource> ptx_to_compile(const Container& container, const Loading& loading);

/// NVIDIA's own libraries hold containers meant for one architecture each and choose among them,
/// so `dispatches` makes any native kernels enough.
CodeVerdict judge(const GpuCode& code, const Loading& loading, bool dispatches);

} // namespace cudaenv::binary
