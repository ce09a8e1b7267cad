#include "machine/python.hpp"

#include "base/ranges.hpp"
#include "os/folders.hpp"

namespace cudaenv {

namespace {

/// conda's lib has thousands of entries, but its python3 is a link that names the one that matters.
std::optional<fs::path> linked_site_packages(const fs::path& prefix) {
    std::error_code error;
    const auto interpreter = fs::read_symlink(prefix / "bin/python3", error);
    auto folder = prefix / "lib" / interpreter.filename() / "site-packages";
    return !error && os::is_folder(folder) ? std::optional(std::move(folder)) : std::nullopt;
}

fs::path active_prefix(const Environment& environment, const fs::path& project) {
    if (auto venv = environment.value("VIRTUAL_ENV"); !venv.empty())
        return venv;
    auto conda = environment.value("CONDA_PREFIX");
    const bool chosen = !conda.empty() && environment.value("CONDA_DEFAULT_ENV") != "base";
    return !chosen && !project.empty() && os::is_folder(project / ".venv")
               ? project / ".venv"
               : fs::path(std::move(conda));
}

} // namespace

PythonEnvironment PythonEnvironment::at(const fs::path& prefix_or_interpreter) {
    const fs::path given = os::absolute_path(prefix_or_interpreter);
    PythonEnvironment python{os::is_folder(given) ? given : given.parent_path().parent_path()};
    if (auto linked = linked_site_packages(python.prefix)) {
        python.site_packages = {std::move(*linked)};
        return python;
    }
    for (const auto& name : os::list(python.prefix / "lib")) {
        if (!name.starts_with("python") || os::is_link(python.prefix / "lib" / name))
            continue;
        for (const auto* packages : {"site-packages", "dist-packages"})
            if (auto folder = python.prefix / "lib" / name / packages; os::is_folder(folder))
                python.site_packages.push_back(std::move(folder));
    }
    return python;
}

std::vector<fs::path> PythonEnvironment::wheel_libraries() const {
    std::vector<fs::path> libraries;
    for (const auto& site : site_packages) {
        auto folders = map(os::list(site / "nvidia"),
                           [&](const auto& part) { return site / "nvidia" / part / "lib"; });
        folders.push_back(site / "torch/lib");
        for (const auto& folder : folders)
            for (const auto& name : os::list(folder))
                if (contains(name, ".so.") &&
                    starts_with_any(name, {"libcu", "libnv", "libnccl", "libnpp"}))
                    libraries.push_back(folder / name);
    }
    return libraries;
}

std::optional<fs::path> PythonEnvironment::wheel_tool(std::string_view file) const {
    for (const auto& site : site_packages)
        for (const auto& part : os::list(site / "nvidia"))
            if (auto path = site / "nvidia" / part / file;
                part.starts_with("cu") && os::is_present(path))
                return path;
    return std::nullopt;
}

std::optional<Version> PythonEnvironment::conda_runtime() const {
    for (const auto& record : os::list(prefix / "conda-meta"))
        for (const std::string_view package : {"cudatoolkit-", "cuda-cudart-"})
            if (auto version = record.starts_with(package)
                                   ? Version::parse_prefix(after(record, package))
                                   : std::nullopt)
                return version;
    return std::nullopt;
}

std::optional<PythonEnvironment> active_python(const Environment& environment,
                                               const fs::path& project) {
    const auto prefix = active_prefix(environment, project);
    return prefix.empty() ? std::nullopt : std::optional(PythonEnvironment::at(prefix));
}

std::string python_stamp(const Environment& environment, const fs::path& project) {
    const auto prefix = active_prefix(environment, project);
    if (prefix.empty())
        return {};
    if (const auto records = os::change_stamp(prefix / "conda-meta"); !records.empty())
        return records + os::change_stamp(linked_site_packages(prefix).value_or(""));
    return join(map(PythonEnvironment::at(prefix).site_packages, os::change_stamp), "");
}

} // namespace cudaenv
