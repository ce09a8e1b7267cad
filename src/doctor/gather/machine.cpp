#include "activation/undo_log.hpp"
#include "base/log.hpp"
#include "base/ranges.hpp"
#include "doctor/checks/checks.hpp"
#include "doctor/gather/gather.hpp"
#include "os/folders.hpp"
#include "registry/queries.hpp"
#include "store/layout.hpp"

namespace cudaenv::doctor {
namespace {

/// The loader wants the driver's soname, but some programs open its link name.
std::optional<Path> stub_on_library_path(const Environment& environment) {
    for (const auto& name :
         {platform::driver_library(), platform::this_target.link_name("libcuda")}) {
        for (const auto& folder :
             environment.folders(platform::this_target.library_path_variable())) {
            if (!os::is_file(folder / name))
                continue;
            if (folder.has_part("stubs") || os::real_path(folder / name).has_part("stubs"))
                return folder / name;
            break;
        }
    }
    return std::nullopt;
}

/// Wheels keep each library in a folder of its own, and yet are one set.
Path owner_of(const Path& library) {
    for (const std::string_view marker : {"/site-packages/", "/dist-packages/"})
        if (contains(library.text(), marker))
            return format("{}{}", before(library.text(), marker),
                          marker.substr(0, marker.size() - 1));
    for (const std::string_view marker : {"/targets/", "/extras/", "/nvvm/", "/bin/x64/"})
        if (contains(library.text(), marker))
            return before(library.text(), marker);
    return library.parent_path().parent_path();
}

/// A wheel's files have only the soname's number; its record beside them has the rest.
std::optional<Version> version_of(const Path& library, const Path& owner) {
    const auto name = platform::LibraryName::of(library);
    const auto stem = lower(after(name.stem, "lib"));
    const auto wheel = stem == "cudart" ? "runtime"
                                        : replace_all(std::string(before(before(stem, "_"), "-")),
                                                      "cublaslt", "cublas");
    if (owner.text().ends_with("-packages"))
        for (const auto& record : os::list(owner))
            if (record.starts_with("nvidia_") && (contains(record, format("_{}-", wheel)) ||
                                                  contains(record, format("_{}_cu1", wheel))))
                return Version::parse_prefix(after(record, "-"));
    return name.version;
}

/// The driver's DLLs bear Device Manager's number, and the runtime's 6.14.11.12040 for 12.4.
LoadedLibrary describe_library(const Path& file) {
    const auto object = platform::is_dll(file) ? binary::read_loadable(file) : std::nullopt;
    LoadedLibrary library{file, version_of(file, owner_of(file)), owner_of(file),
                          object ? object->file_version : std::nullopt};
    if (!library.file_version)
        return library;
    if (platform::is_driver_library(file))
        library.version = registry::nvidia_driver_number(*library.file_version);
    const auto runtime = Version::from_cuda_number(library.file_version->part(3));
    if (platform::LibraryName::of(file).is("libcudart") && library.version &&
        library.version->major() == runtime.major())
        library.version = runtime;
    return library;
}

} // namespace

Facts gather_machine(const store::Store& store, const Environment& environment,
                     const std::optional<machine::Machine>& stated) {
    Facts facts{.catalogue = planner::catalogue_of(store.settings())};
    facts.driver_settings = {environment.get("CUDA_VISIBLE_DEVICES"),
                             stub_on_library_path(environment),
                             environment.value("CUDA_FORCE_PTX_JIT") == "1",
                             environment.value("CUDA_DISABLE_PTX_JIT") == "1"};
    // The machine is what it is without our compatibility driver.
    for (const auto& driver : store.packages(registry::Product::compat()))
        if (!stated && has(environment.folders(platform::this_target.library_path_variable()),
                           driver.home / platform::this_target.libraries()))
            facts.compat_in_environment = driver.version;
    const auto answer = machine::ask_probe<machine::DriverReport>(
        {stated ? machine::ProbeTask::system : machine::ProbeTask::driver},
        facts.compat_in_environment ? activation::without_switch(environment) : environment,
        store.settings().gpu_limit);
    facts.driver = answer.report.value_or(machine::DriverReport{});
    for (const auto& failure : facts.driver.failures)
        debug("the probe says: {}", failure);
    if (!answer.report)
        facts.driver_failure = answer.failure;
    facts.machine = stated.value_or(machine::machine_of(store.registry(), facts.driver));
    if (!stated) {
        facts.host = platform::read_host(environment);
        facts.hidden_gpus = facts.driver.gpus.size() -
                            std::min(facts.driver.gpus.size(), facts.machine.gpus.size());
    }
    return facts;
}

void take_compat(Facts& facts, const Version& cuda) {
    facts.compat = cuda;
    facts.machine.driver_cuda = cuda;
}

void hide_stated_gpus(Facts& facts) {
    std::vector<machine::Gpu> visible;
    for (const auto& entry : split(facts.driver_settings.visible_devices.value_or(""), ',')) {
        const auto index = parse_number<std::size_t>(trim(entry));
        if (!index || *index >= facts.machine.gpus.size())
            break;
        visible.push_back(facts.machine.gpus[*index]);
    }
    if (!visible.empty() && visible.size() < facts.machine.gpus.size())
        facts.hidden_gpus = std::exchange(facts.machine.gpus, visible).size() - visible.size();
}

std::vector<LoadedLibrary> cuda_libraries_among(const Paths& files,
                                                const registry::Registry& registry) {
    std::vector<LoadedLibrary> libraries;
    for (const auto& file : files)
        if (registry::is_cuda_library(registry, file.filename().text()))
            libraries.push_back(describe_library(file));
    std::ranges::sort(libraries, {}, &LoadedLibrary::path);
    return libraries;
}

std::optional<Path> find_copy(const std::string& soname, const store::Store& store,
                              const std::optional<machine::PythonEnvironment>& python) {
    auto candidates = python ? python->wheel_libraries() : Paths{};
    const auto* library = registry::library_with(store.registry(), soname);
    std::vector products{registry::Product::cuda()};
    if (library != nullptr)
        products.insert(products.begin(), library->product);
    for (const auto& product : products)
        for (const auto& package : store.packages(product))
            for (const auto& folder : store::layout_of(package).shared_library_folders())
                candidates.insert(candidates.begin(), folder / soname);
    const auto* found = first_where(candidates, [&](const Path& file) {
        return file.filename() == soname && os::is_file(file);
    });
    return found != nullptr ? std::optional(*found) : std::nullopt;
}

void gather_first_start(Facts& facts, const Environment& environment,
                        const registry::Registry& registry) {
    const binary::Program& program = facts.program.value();
    if (!program.cuda || !project::loads_all_at_start(*program.cuda, environment))
        return;
    for (const auto gpu : facts.machine.capabilities())
        if (facts.ptx_at_start.empty())
            facts.ptx_at_start =
                project::ptx_units({program}, loading_on(gpu, facts, registry), registry);
}

void gather_copies(Facts& facts, const store::Store& store,
                   const std::optional<machine::PythonEnvironment>& python) {
    auto wanted = facts.program ? facts.program->dependencies : std::vector<binary::Dependency>{};
    if (facts.python)
        append(wanted, facts.python->missing);
    for (const auto& dependency : wanted)
        if (const auto copy =
                dependency.path ? std::nullopt : find_copy(dependency.soname, store, python))
            facts.copies[dependency.soname] = *copy;
}

} // namespace cudaenv::doctor
