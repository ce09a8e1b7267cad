#pragma once

// How the probe's requests and reports travel.

#include "base/json.hpp"
#include "machine/probe.hpp"

namespace cudaenv::machine {

CUDAENV_JSON(Gpu, name, capability)
CUDAENV_JSON(FatBinary, file, offset, size, is_relocatable)
CUDAENV_JSON(ProbeRequest, task, libraries, capabilities, gpu, ptx, fat_binary)
CUDAENV_JSON(DriverReport, library, cuda, version, gpus, visible, start_error, nvml_error, glibc,
             failures)
CUDAENV_JSON(GpuRun, name, capability, error, error_name, values)
CUDAENV_JSON(KernelReport, runtime, error, error_name, gpus, maps)
CUDAENV_JSON(LibraryReport, failure, was_busy)
CUDAENV_JSON(LoadReport, status, milliseconds)

} // namespace cudaenv::machine
