#include "project/first_start.hpp"

#include "base/ranges.hpp"
#include "os/folders.hpp"
#include "registry/queries.hpp"

#include <numeric>

namespace cudaenv::project {
namespace {

constexpr std::uint64_t megabyte = 1 << 20;

/// A program's files hold the code of all that it loads, but for NVIDIA's libraries.
std::vector<binary::CodeFile> files_of(const binary::Program& program,
                                       const registry::Registry& registry) {
    auto files = program.files;
    for (const auto& need : program.dependencies) {
        const auto object = need.path && registry::is_cuda_library(registry, need.soname)
                                ? binary::read_loadable(*need.path)
                                : std::nullopt;
        if (!object)
            continue;
        files.push_back({.path = *need.path, .is_nvidia_library = true});
        binary::read_gpu_code(os::File::open(*need.path), *object, files.back().code);
    }
    return files;
}

/// As when a library is there twice, or several source files compile to nothing.
bool is_copy_of(const PtxUnit& a, const PtxUnit& b) {
    const auto bytes = [](const machine::FatBinary& code) {
        return os::File::open(code.file).read_at(code.offset, code.size);
    };
    return a.ptx_size == b.ptx_size && a.place.size == b.place.size &&
           bytes(a.place) == bytes(b.place);
}

} // namespace

PtxUnits ptx_units(const std::vector<binary::Program>& programs, const binary::Loading& loading,
                   const registry::Registry& registry) {
    PtxUnits units;
    Paths seen;
    for (const auto& program : programs) {
        for (const auto& file : files_of(program, registry)) {
            const Path path = os::real_path(file.path);
            if (has(seen, path) ||
                (file.is_nvidia_library && binary::judge(file.code, loading, true).native > 0))
                continue;
            seen.push_back(path);
            for (const auto& container : file.code.containers)
                for (const auto& [extent, size, is_relocatable] :
                     binary::ptx_to_compile(container, loading))
                    if (extent.size > 0)
                        units.push_back({{path, extent.offset, extent.size, is_relocatable}, size});
        }
    }
    std::ranges::stable_sort(units, std::greater{}, &PtxUnit::ptx_size);
    units.erase(std::unique(units.begin(), units.end(), is_copy_of), units.end());
    return units;
}

std::uint64_t ptx_size(const PtxUnits& units) {
    return std::transform_reduce(units.begin(), units.end(), std::uint64_t{0}, std::plus{},
                                 std::mem_fn(&PtxUnit::ptx_size));
}

bool is_slow_to_compile(std::uint64_t size) {
    return size > 10 * megabyte;
}

bool loads_all_at_start(const Version& cuda, const Environment& environment) {
    return environment.value("CUDA_MODULE_LOADING") == "EAGER" ||
           (cuda.size() > 1 ? cuda < Version{11, 7} : cuda.major() <= 11);
}

std::size_t workers_for(const PtxUnits& units, std::size_t cores, std::uint64_t memory) {
    constexpr std::uint64_t for_a_context = 400 * megabyte;
    constexpr std::uint64_t for_a_byte_of_ptx = 60; // ptxas takes 14 to 100 on units of PyTorch
    std::size_t workers = 0;
    for (std::uint64_t needed = 0; workers < std::min(cores, units.size()); ++workers) {
        needed += for_a_context + for_a_byte_of_ptx * units[workers].ptx_size;
        if (needed > memory)
            break;
    }
    return std::max<std::size_t>(workers, 1);
}

PtxUnits samples_of(const PtxUnits& units) {
    std::map<Path, PtxUnits> by_file;
    for (const auto& unit : units)
        by_file[unit.place.file].push_back(unit);
    PtxUnits samples;
    for (const auto& [file, own] : by_file)
        if (is_slow_to_compile(ptx_size(own)) || file == units.front().place.file)
            append(samples, PtxUnits{own.front(), own.back()});
    return samples;
}

} // namespace cudaenv::project
