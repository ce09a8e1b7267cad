// The PTX that the driver must compile before a program can start, and how to share that work out.

#pragma once

#include "binary/program.hpp"
#include "binary/verdict.hpp"
#include "machine/probe.hpp"

namespace cudaenv::project {

/// One fat binary, which the driver compiles on one core.
struct PtxUnit {
    machine::FatBinary place;
    std::uint64_t ptx_size = 0;
};

using PtxUnits = std::vector<PtxUnit>;

/// Those of the programs and of the libraries that they load, the largest first. One of NVIDIA's
/// libraries that has machine code for the GPU is left out.
PtxUnits ptx_units(const std::vector<binary::Program>& programs, const binary::Loading& loading,
                   const registry::Registry& registry);

std::uint64_t ptx_size(const PtxUnits& units);

/// Whether compiling this many bytes of PTX takes long enough to speak of.
bool is_slow_to_compile(std::uint64_t size);

/// Before CUDA 11.7, a program has all of its kernels compiled as it starts, and not each as it is
/// first called.
bool loads_all_at_start(const Version& cuda, const Environment& environment);

/// How many of the largest units the memory has room for at once; at least one.
std::size_t workers_for(const PtxUnits& units, std::size_t cores, std::uint64_t memory);

/// The few units whose presence in the driver's cache shows that the rest are there: of each file,
/// the largest, which is finished last, and the smallest, which is started last.
PtxUnits samples_of(const PtxUnits& units);

} // namespace cudaenv::project
