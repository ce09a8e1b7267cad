#include "install/planner.hpp"

#include "base/ranges.hpp"
#include "os/terminal.hpp"
#include "registry/queries.hpp"

namespace cudaenv {
namespace {

/// Manifests before 11.4.2 are stubs without a toolkit.
bool has_archives(const Version& request) {
    return request.covers({11, 4, 2}) || request >= Version{11, 4, 2};
}

Plan plan_from(Source source, const Wish& wish, const InstallContext& context) {
    if (source == Source::conda || wish.product == Product::gcc)
        return plan_conda(wish, context);
    if (wish.product != Product::cuda)
        return plan_library(wish, context);
    if (source == Source::nvidia && !has_archives(*wish.version))
        throw Error("NVIDIA has no archives of CUDA {}: its manifests before 11.4.2 are stubs",
                    *wish.version)
            .with_hint("use --source runfile");
    return source == Source::nvidia ? plan_redist(wish, context) : plan_runfile(wish, context);
}

/// The lock chooses the components; addresses still come from NVIDIA's manifest or the registry.
Plan plan_from_lock(const Wish& wish, const InstallContext& context) {
    const Plan& locked = *wish.locked;
    if (locked.source == Source::conda)
        return locked;
    Wish exact = wish;
    exact.version = locked.version;
    exact.cuda = locked.cuda;
    exact.oldest_gpu.reset();
    exact.profile = locked.profile;
    exact.with = locked.with;
    if (locked.product == Product::cuda && locked.source == Source::nvidia)
        append(exact.with, map(locked.components, &Component::name));
    Plan plan = plan_from(locked.source, exact, context);
    plan.with = locked.with;
    plan.components = map(locked.components, [&](const Component& wanted) {
        const auto* offered = first_with(plan.components, wanted.name, &Component::name);
        if (offered == nullptr || !offered->matches(wanted))
            throw Error("the lock's {} {} is not what the source offers for {} {}", wanted.name,
                        wanted.version, title_of(plan.product), plan.version)
                .with_hint("if the change is expected, run `cudaenv lock --update`");
        Component component = *offered;
        component.sha256 = std::max(component.sha256, wanted.sha256); // whichever is known
        return component;
    });
    return plan;
}

} // namespace

Plan blank_plan(const Wish& wish, Source source, const Version& version) {
    return {wish.product, version, {}, source, wish.profile.value_or(Profile::standard), wish.with};
}

Plan make_plan(const Wish& wish, const InstallContext& context) {
    if (wish.locked)
        return plan_from_lock(wish, context);
    if (!wish.files.empty())
        return plan_local_files(wish, context.registry());
    const auto& settings = context.store.settings();
    const auto usual = wish.product != Product::cuda || has_archives(*wish.version)
                           ? Source::nvidia
                           : Source::runfile;
    if (wish.source)
        return plan_from(*wish.source, wish, context);
    if (settings.source)
        return plan_from(settings.source->value == Source::nvidia ? usual : settings.source->value,
                         wish, context);
    try {
        return plan_from(usual, wish, context);
    } catch (const Unreachable& unreachable) {
        if (settings.offline)
            throw;
        os::notice(format("{}\ncudaenv: falling back to conda", unreachable.what()));
        return plan_conda(wish, context);
    }
}

Strings canonical_components(const Strings& with, const Registry& registry) {
    Strings result;
    for (const auto& name : with) {
        if (name == "cudnn" || name == "nccl")
            throw Error("{} is not part of a toolkit", name).with_hint("use --{} VERSION", name);
        const auto* rule = find_component(registry, name);
        if (rule == nullptr)
            throw Error("\"{}\" is not a component that cudaenv installs", printable(name))
                .with_hint("choose from: {}",
                           join(map(registry.components(), &ComponentRule::name), ", "));
        add_once(result, rule->name);
    }
    return result;
}

Strings wanted_components(Profile profile, const Strings& with, const Registry& registry) {
    Strings wanted = canonical_components(with, registry);
    add_once(wanted, "cuda_cudart");
    for (const auto& rule : registry.components())
        if (rule.profile && *rule.profile <= profile)
            add_once(wanted, rule.name);
    for (std::size_t i = 0; i < wanted.size(); ++i)
        if (const auto* rule = find_component(registry, wanted[i]))
            for (const auto& needed : rule->needs)
                add_once(wanted, needed);
    return wanted;
}

std::vector<Version> known_releases(const InstallContext& context) {
    auto releases = map(context.registry().releases(), &Release::version);
    try {
        for (const auto& label : context.catalogue.labels(Product::cuda))
            if (const auto version = Version::parse(label))
                add_once(releases, *version);
    } catch (const Unreachable& unreachable) {
        os::notice(format("{}; listing the releases that cudaenv knows", unreachable.what()));
    }
    std::ranges::sort(releases);
    return releases;
}

} // namespace cudaenv
