#include "machine/compilers.hpp"

#include "os/file.hpp"
#include "os/folders.hpp"
#include "os/process.hpp"

namespace cudaenv {
namespace {

std::optional<Version> compiler_version(const fs::path& gcc, const Environment& environment,
                                        const fs::path& cache) {
    const fs::path note = cache / fingerprint(gcc.native() + os::change_stamp(gcc));
    if (auto known = Version::parse(os::read_start(note, 32)))
        return known;
    const auto outcome =
        os::run({{gcc, "-dumpfullversion", "-dumpversion"}, environment, std::chrono::seconds(5)});
    auto version = Version::parse_prefix(outcome.output);
    try {
        if (version)
            os::write_file(note, version->str());
    } catch (const Error&) { // a read-only root only costs time
    }
    return version;
}

} // namespace

std::optional<Compiler> default_compiler(const Environment& environment, const fs::path& cache) {
    const auto gcc = os::find_program("gcc", environment);
    // A relative PATH entry must not make a change of folder run a stranger's program.
    const auto version =
        gcc && gcc->is_absolute() ? compiler_version(*gcc, environment, cache) : std::nullopt;
    return version ? std::optional(Compiler{*version, *gcc, gcc->parent_path() / "g++"})
                   : std::nullopt;
}

std::vector<Compiler> installed_compilers(const Environment& environment, const fs::path& cache) {
    auto folders = environment.folders("PATH");
    std::erase_if(folders, [](const fs::path& folder) { return folder.is_relative(); });
    for (const auto& toolset : os::list("/opt/rh"))
        folders.push_back(fs::path("/opt/rh") / toolset / "root/usr/bin");
    std::vector<Compiler> found;
    for (const auto& folder : folders) {
        for (const auto& name : os::list(folder)) {
            if (name != "g++" && !(name.starts_with("g++-") && Version::parse(name.substr(4))))
                continue;
            const fs::path gcc = folder / ("gcc" + name.substr(3));
            if (const auto version = os::is_executable(gcc)
                                         ? compiler_version(gcc, environment, cache)
                                         : std::nullopt)
                found.push_back({*version, gcc, folder / name});
        }
    }
    return found;
}

} // namespace cudaenv
