#include "activation/selection.hpp"

#include "base/ranges.hpp"
#include "os/folders.hpp"
#include "pin/lock_file.hpp"
#include "store/toolkit.hpp"
#include "store/view.hpp"

namespace cudaenv {
namespace {

NotInstalled not_installed(Product product, const Choice& choice) {
    const auto wanted = choice.pin.versions.at(product);
    const auto extra = product == Product::cuda ? "" : format(" --{} {}", product, wanted);
    const bool is_locked = choice.site && os::is_present(lock_path(*choice.site));
    return NotInstalled(
        Error("{} {} is not installed{}", title_of(product), wanted, choice.set_by())
            .with_hint("run `cudaenv install{}`",
                       is_locked ? "" : format(" {}{}", choice.pin.cuda_text(), extra)));
}

std::optional<Compiler> host_compiler_for(const Package& toolkit, const Choice& choice,
                                          const Store& store, const Environment& environment) {
    const auto wanted = choice.pin.get(Product::gcc);
    const Layout layout = layout_of(toolkit);
    if (!os::is_file(layout.folder_of(Part::programs) / "nvcc"))
        return std::nullopt;
    const auto limit =
        gcc_limit(layout.folder_of(Part::headers), toolkit.version, store.registry());
    const auto suits = [&](const Compiler& compiler) {
        return wanted ? wanted->covers(compiler.version) : !limit || compiler.is_within(*limit);
    };
    if (const auto usual = default_compiler(environment, store.compiler_cache());
        usual && suits(*usual))
        return std::nullopt;
    auto other = find_compiler(store, environment, suits);
    if (!other && wanted)
        throw not_installed(Product::gcc, choice);
    return other;
}

/// LD_LIBRARY_PATH beats a wheel's RUNPATH and minor versions share sonames, so the toolkit
/// stays off it where wheels have a library that the toolkit has too.
void make_way_for_wheels(Selection& selection, const Store& store) {
    const auto& python = *selection.python;
    const auto wheels = python.wheel_libraries();
    const auto* clash = first_where(wheels, [&](const fs::path& library) {
        return std::ranges::any_of(selection.library_folders, [&](const fs::path& folder) {
            return os::is_file(folder / library.filename());
        });
    });
    if (clash != nullptr) {
        selection.on_library_path = false;
        selection.notices.push_back(
            format("{} stays off LD_LIBRARY_PATH, because the wheels in {} bring their own {}; "
                   "start prebuilt programs with `cudaenv run`",
                   selection.toolkit.describe(), python.prefix, clash->filename()));
    }
    selection.wheels_have_libdevice = python.wheel_tool("nvvm/libdevice").has_value();
    if (const auto ptxas = python.wheel_tool("bin/ptxas"))
        selection.wheel_tools = isolate_program(store, *ptxas);
}

/// Runs a step that needs a view, where the toolkit is of use without it.
template <class Step>
void if_possible(Selection& selection, Step step) {
    try {
        step();
    } catch (const Error& error) {
        selection.notices.push_back(error.describe());
    }
}

} // namespace

std::string Choice::set_by() const {
    return site ? format(" (set by {})", site->describe()) : "";
}

LockedChoice apply_lock(Choice choice, const Store& store) {
    const PinSite site = choice.site.value_or(PinSite{});
    const auto lock = choice.pin.is_system() ? std::nullopt : read_lock(site);
    if (!lock)
        return {std::move(choice)};
    if (const auto conflict = lock->conflict_with(choice.pin, store.registry()))
        return {choice,
                format("{} is ignored: {}; run `cudaenv lock`", lock_path(site), *conflict)};
    for (auto& [product, version] : choice.pin.versions)
        if (const auto* locked = lock->find(product))
            version = locked->version;
    return {std::move(choice)};
}

bool Selection::has_nvcc() const {
    return os::is_file(nvcc());
}

Selection select(const Choice& choice, const Store& store, const Environment& environment) {
    const auto toolkit = store.find(Product::cuda, choice.pin.versions.at(Product::cuda));
    if (!toolkit)
        throw not_installed(Product::cuda, choice);
    return select(*toolkit, choice, store, environment);
}

Selection select(const Package& toolkit, const Choice& choice, const Store& store,
                 const Environment& environment) {
    Selection selection{.toolkit = toolkit,
                        .python = active_python(environment, project_folder(choice.site))};
    for (const auto product : {Product::cudnn, Product::nccl}) {
        const auto wanted = choice.pin.get(product);
        if (const auto library =
                wanted ? store.find(product, *wanted, toolkit.version) : std::nullopt)
            selection.libraries.push_back(*library);
        else if (wanted)
            throw not_installed(product, choice);
    }
    const auto compiler = host_compiler_for(toolkit, choice, store, environment);
    if_possible(selection, [&] {
        selection.prefix = assemble(store, toolkit, selection.libraries, compiler);
        selection.host_compiler = compiler;
    });
    if (selection.prefix.empty())
        selection.prefix = assemble(store, toolkit, selection.libraries, std::nullopt);
    selection.library_folders = {selection.prefix / "lib64"};
    if_possible(selection, [&] {
        selection.library_folders = library_folders(store, toolkit, selection.prefix);
    });

    const auto mode = choice.pin.library_path.value_or(store.settings().library_path);
    selection.on_library_path = mode != LibraryPath::off;
    if (mode == LibraryPath::automatic && selection.python)
        if_possible(selection, [&] { make_way_for_wheels(selection, store); });
    return selection;
}

std::optional<Compiler> find_compiler(const Store& store, const Environment& environment,
                                      const std::function<bool(const Compiler&)>& suits) {
    auto compilers = map(store.packages(Product::gcc), [](const Package& gcc) {
        return Compiler{gcc.version, gcc.home / "host/gcc", gcc.home / "host/g++"};
    });
    std::erase_if(compilers, std::not_fn(suits));
    if (compilers.empty()) // one that was fetched on purpose saves the search
        compilers = installed_compilers(environment, store.compiler_cache());
    std::erase_if(compilers, std::not_fn(suits));
    return compilers.empty() ? std::nullopt
                             : std::optional(std::ranges::max(compilers, {}, &Compiler::version));
}

fs::path project_folder(const std::optional<PinSite>& site) {
    return site && site->scope == Scope::directory ? site->file.parent_path() : fs::path();
}

} // namespace cudaenv
