#include "activation/conda.hpp"

#include "activation/shells.hpp"
#include "base/ranges.hpp"
#include "os/file.hpp"
#include "os/folders.hpp"

namespace cudaenv {
namespace {

struct HookFile {
    Shell shell;
    std::string source;
    fs::path place;
};

/// Named to run after an environment's own activation scripts, which may edit PATH too.
std::vector<HookFile> hook_files(const fs::path& prefix) {
    std::vector<HookFile> files;
    for (const auto* event : {"activate", "deactivate"})
        for (const auto& [shell, extension] :
             {std::pair(Shell::sh, "sh"), {Shell::fish, "fish"}, {Shell::tcsh, "csh"}})
            files.push_back({shell, format("hooks/{}.{}", event, extension),
                             prefix / format("etc/conda/{}.d/zz-cudaenv.{}", event, extension)});
    return files;
}

fs::path pinned_environments(const Store& store) {
    return store.settings().root / "conda";
}

bool is_conda_environment(const fs::path& prefix) {
    return prefix.is_absolute() && os::is_folder(prefix / "conda-meta");
}

std::vector<fs::path> base_environments(const Environment& environment) {
    const fs::path home = environment.value("HOME");
    return {fs::path(environment.value("CONDA_EXE")).parent_path().parent_path(),
            environment.value("MAMBA_ROOT_PREFIX"),
            home / "micromamba",
            home / ".local/share/mamba",
            home / "miniforge3",
            home / "miniconda3",
            home / "anaconda3",
            home / ".conda"};
}

} // namespace

std::vector<fs::path> conda_environments(const Store& store, const Environment& environment) {
    auto folders = environment.folders("CONDA_ENVS_PATH");
    append(folders, environment.folders("CONDA_ENVS_DIRS"));
    append(folders,
           map(base_environments(environment), [](const fs::path& base) { return base / "envs"; }));
    folders.push_back(pinned_environments(store));
    std::vector<fs::path> found;
    const auto add = [&](const fs::path& prefix) {
        if (is_conda_environment(prefix))
            add_once(found, os::real_path(prefix));
    };
    for (const auto& folder : folders)
        for (const auto& name : os::list(folder))
            add(folder / name);
    for (const auto& line :
         split(os::read_start(fs::path(environment.value("HOME")) / ".conda/environments.txt",
                              256 << 10),
               '\n'))
        add(trim(line));
    std::ranges::for_each(base_environments(environment), add);
    add(environment.value("CONDA_PREFIX"));
    return found;
}

fs::path find_conda_environment(std::string_view name, const Store& store,
                                const Environment& environment) {
    if (name.empty() || contains(name, "/")) {
        const auto given = name.empty() ? environment.value("CONDA_PREFIX") : std::string(name);
        if (given.empty())
            throw Error("no conda environment is active")
                .with_hint("activate one, or name it: --conda NAME");
        if (!is_conda_environment(os::absolute_path(given)))
            throw Error("{} is not a conda environment: it has no conda-meta", given);
        return os::absolute_path(given);
    }
    const auto known =
        name == "base" ? base_environments(environment) : conda_environments(store, environment);
    if (const auto* prefix = first_where(known, [&](const fs::path& p) {
            return name == "base" ? is_conda_environment(p) : p.filename() == name;
        }))
        return *prefix;
    throw Error("there is no conda environment named \"{}\"", printable(name))
        .with_hint("give its path: --conda /path/to/env");
}

void add_conda_hooks(const fs::path& prefix, const Store& store) {
    for (const auto& file : hook_files(prefix))
        os::write_file(file.place, fill_script(file.shell, file.source));
    try {
        os::make_link(prefix, pinned_environments(store) / fingerprint(prefix.native()));
    } catch (const Error&) { // the link only lets `uninstall` warn
    }
}

void remove_conda_hooks(const fs::path& prefix, const Store& store) {
    for (const auto& file : hook_files(prefix))
        os::remove_tree(file.place);
    std::error_code not_empty;
    for (const auto* folder :
         {"etc/conda/activate.d", "etc/conda/deactivate.d", "etc/conda", "etc"})
        if (!os::is_link(prefix / folder))
            fs::remove(prefix / folder, not_empty);
    fs::remove(pinned_environments(store) / fingerprint(prefix.native()), not_empty);
}

} // namespace cudaenv
