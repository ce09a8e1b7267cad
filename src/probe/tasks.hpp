#pragma once

#include "machine/probe.hpp"

namespace cudaenv::probe {

machine::DriverReport probe_system();
machine::DriverReport probe_driver();
machine::KernelReport run_kernel_through_nvrtc(const machine::ProbeRequest& request);

/// Makes calls in one library and checks their results.
machine::LibraryReport try_library(const machine::ProbeRequest& request);

/// The name and capability of a GPU, from the driver library.
machine::Gpu describe_gpu(int ordinal);

/// Has the driver that the loader finds, which must be the request's, compile and run a kernel on
/// each GPU.
machine::LibraryReport try_ptx(const machine::ProbeRequest& request);

/// Gives this thread a context on a GPU of that capability.
machine::LoadReport make_context(registry::Capability capability);

/// Loads it in that context, which leaves its compiled PTX in the driver's cache.
machine::LoadReport load_fat_binary(const machine::FatBinary& code);

} // namespace cudaenv::probe
