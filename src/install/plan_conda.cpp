#include "base/ranges.hpp"
#include "install/conda_client.hpp"
#include "install/planner.hpp"
#include "os/terminal.hpp"
#include "registry/queries.hpp"

namespace cudaenv {
namespace {

std::optional<Version> solved_version(const std::vector<Component>& packages,
                                      std::string_view name) {
    const auto* package = first_with(packages, name, &Component::name);
    return package != nullptr ? Version::parse_prefix(package->version) : std::nullopt;
}

/// Before 12, conda-forge has one package, of libraries only.
std::string toolkit_spec(const Version& cuda) {
    return format("{}={}", cuda.major() < 12 ? "cudatoolkit" : "cuda-version", cuda.first(2));
}

bool is_toolkit_package(const Component& package) {
    return package.name != "cuda-version" && package.name != "libcurl" &&
           starts_with_any(package.name, {"cuda", "libcu", "libnv", "libnpp"});
}

/// The named package and nothing that it depends on.
Plan plan_single_package(const Wish& wish, const CondaClient& conda, const std::string& name,
                         Strings constraints) {
    constraints.push_back(format("{}={}", name, *wish.version));
    auto packages = conda.solve(constraints, {});
    Plan plan = blank_plan(wish, Source::conda, solved_version(packages, name).value());
    std::erase_if(packages, [&](const Component& package) {
        return package.name != name && package.name != "lib" + name &&
               package.name != format("lib{}-dev", name);
    });
    plan.components = std::move(packages);
    return plan;
}

Plan plan_compiler(const Wish& wish, const CondaClient& conda) {
    const std::string name =
        os::this_platform == os::Platform::sbsa ? "gxx_impl_linux-aarch64" : "gxx_impl_linux-64";
    auto packages = conda.solve({format("{}={}", name, *wish.version)}, {});
    Plan plan = blank_plan(wish, Source::conda, solved_version(packages, name).value());
    plan.components = std::move(packages);
    return plan;
}

Plan plan_split_toolkit(const Wish& wish, const CondaClient& conda, const Registry& registry) {
    Plan plan = blank_plan(wish, Source::conda, *wish.version);
    Strings required{toolkit_spec(plan.version)};
    Strings optional;
    const auto named = canonical_components(plan.with, registry);
    const auto wanted = wanted_components(plan.profile, plan.with, registry);
    for (const auto& name : wanted) {
        const auto& rule = *find_component(registry, name);
        if (rule.conda.empty() && has(named, name))
            throw Error("{} cannot be had from conda", name).with_hint("use --source nvidia");
        for (const auto& package : rule.conda)
            (package == rule.conda.front() && (rule.profile == Profile::minimal || has(named, name))
                 ? required
                 : optional)
                .push_back(package);
    }
    const auto* exact = first_with(
        registry.releases(),
        is_build_number(plan.version) ? release_of_build(registry, plan.version) : plan.version,
        &Release::version);
    if (exact != nullptr && exact->nvcc && has(wanted, "cuda_nvcc"))
        std::ranges::replace(required, std::string("cuda-nvcc-impl"),
                             format("cuda-nvcc-impl={}", *exact->nvcc));
    if (exact != nullptr && exact->cudart)
        std::ranges::replace(required, std::string("cuda-cudart-dev"),
                             format("cuda-cudart-dev={}", *exact->cudart));

    plan.components = conda.solve(required, optional);
    std::erase_if(plan.components, std::not_fn(is_toolkit_package));
    std::erase_if(optional,
                  [&](const auto& name) { return has(plan.components, name, &Component::name); });
    if (!optional.empty())
        os::notice(
            format("conda has none of these for CUDA {}: {}", plan.version, join(optional, ", ")));
    plan.version = exact != nullptr ? exact->version : Version{};
    for (const auto* package : {"cuda-cudart", "cuda-nvcc-impl"})
        if (const auto build = solved_version(plan.components, package); build && exact == nullptr)
            plan.version = std::max(plan.version, release_of_build(registry, *build));
    return plan;
}

} // namespace

Plan plan_conda(const Wish& wish, const InstallContext& context) {
    if (wish.platform != os::this_platform)
        throw Error("conda packages are chosen for this machine's platform only");
    const CondaClient conda(context);
    if (wish.product == Product::gcc)
        return plan_compiler(wish, conda);
    if (wish.product != Product::cuda) {
        Plan plan = plan_single_package(wish, conda, std::string(name_of(wish.product)),
                                        {toolkit_spec(*wish.cuda)});
        plan.cuda = wish.cuda->first(wish.cuda->major() < 11 ? 2 : 1);
        return plan;
    }
    if (wish.version->major() >= 12)
        return plan_split_toolkit(wish, conda, context.registry());
    if (*wish.version < Version{9, 2} && wish.version->size() > 1)
        throw Error("conda has no CUDA {}: it begins with the libraries of 9.2", *wish.version)
            .with_hint("use --source runfile, or --from with a downloaded runfile");
    Plan plan = plan_single_package(wish, conda, "cudatoolkit", {});
    plan.profile = Profile::full; // there is nothing more to add
    os::notice(
        format("conda has only the libraries of CUDA {}, without nvcc or headers", plan.version));
    return plan;
}

} // namespace cudaenv
