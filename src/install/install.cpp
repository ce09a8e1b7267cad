#include "install/install.hpp"

#include "base/ranges.hpp"
#include "install/finish.hpp"
#include "install/gather.hpp"
#include "install/planner.hpp"
#include "os/lock.hpp"
#include "os/terminal.hpp"
#include "registry/queries.hpp"
#include "store/toolkit.hpp"

namespace cudaenv {
namespace {

struct Installed {
    fs::path home;
    Plan plan;
};

std::optional<Installed> find_installed(const Wish& wish, const std::optional<Version>& version,
                                        const Store& store) {
    const auto package =
        version ? store.find_managed(wish.product, *version, wish.cuda) : std::nullopt;
    if (!package)
        return std::nullopt;
    try {
        if (const auto receipt = read_receipt(package->home))
            return Installed{package->home, receipt->plan};
    } catch (const Error&) {
        if (!wish.force)
            throw;
    }
    return std::nullopt;
}

bool fulfils(const Plan& installed, const Wish& wish, const Registry& registry) {
    if (wish.force || !wish.files.empty())
        return false;
    if (wish.locked)
        return installed.includes(*wish.locked) && installed.profile >= wish.locked->profile;
    const auto present = wanted_components(installed.profile, installed.with, registry);
    const auto usual =
        installed.profile == Profile::runtime ? Profile::standard : installed.profile;
    return wish.source.value_or(installed.source) == installed.source &&
           installed.profile >= wish.profile.value_or(usual) &&
           std::ranges::all_of(canonical_components(wish.with, registry),
                               [&](const auto& name) { return has(present, name); });
}

/// Adding to a package, or replacing it, keeps its version, its source and all that it has.
Wish extended(Wish wish, const std::optional<Installed>& installed, const Registry& registry) {
    wish.with = canonical_components(wish.with, registry);
    if (!installed || wish.locked || !wish.files.empty())
        return wish;
    const Plan& old = installed->plan;
    wish.version = old.version;
    if (wish.source.value_or(old.source) != old.source)
        return wish;
    wish.source = old.source;
    if (wish.profile || old.profile != Profile::runtime)
        wish.profile = std::max(old.profile, wish.profile.value_or(old.profile));
    for (const auto& name : old.with)
        add_once(wish.with, name);
    return wish;
}

std::uint64_t space_needed(const Plan& plan, const Store& store) {
    // Archives unpack to more than twice their size; of a runfile only a part is kept.
    std::uint64_t needed = plan.size() * (plan.source == Source::runfile ? 1 : 2);
    for (const auto& component : plan.components)
        if (!component.url.empty())
            needed += component.size -
                      std::min(component.size, os::size_of(download_file(component, store)));
    return needed;
}

Tree laid_over(const fs::path& home, Tree additions, const Store& store) {
    Tree tree(store.staging());
    tree.share(home);
    tree.absorb(std::move(additions));
    return tree;
}

/// Patches alone are laid over the toolkit that they are for.
Tree patched(Tree patches, Plan& plan, const Wish& wish, const Store& store) {
    const auto& name = plan.components.front().name;
    auto version = wish.version ? wish.version : Version::parse_prefix(after(name, "cuda_"));
    const auto base =
        find_installed(wish, version ? std::optional(version->first(2)) : version, store);
    if (!base || patches.inventory().files.empty())
        throw Error(
            "toolkit-incomplete: {} holds no runtime and no nvcc, as a patch installer does not",
            name)
            .with_hint("give its base installer first: --from BASE --from PATCH");
    const auto added = std::exchange(plan, base->plan).components;
    append(plan.components, added);
    return laid_over(base->home, std::move(patches), store);
}

/// Learns from the contents what the person's own files are.
Tree identified(Tree tree, Plan& plan, const Wish& wish, const Store& store) {
    if (wish.product != Product::cuda) {
        identify_library(tree, plan);
        if (!plan.cuda && !wish.cuda)
            throw Error("cannot tell which CUDA {} is for", wish.files.front())
                .with_hint("name it: cudaenv install VERSION --from FILE");
        plan.cuda = plan.cuda.value_or(wish.cuda.value_or(Version{}).first(2));
        return tree;
    }
    if (!has_runtime(tree))
        return patched(std::move(tree), plan, wish, store);
    const auto found = identify_toolkit(tree.root(), store.registry());
    if (!found)
        throw Error("cannot tell which CUDA release {} holds", wish.files.front());
    // The name is more exact than a version that was worked out from headers.
    const auto named = Version::parse_prefix(after(plan.components.front().name, "cuda_"));
    plan.version = named && found->covers(*named) ? named->first(3) : *found;
    if (wish.version && !satisfies(store.registry(), *wish.version, plan.version))
        throw Error("{} holds CUDA {}, not {}", wish.files.front(), plan.version, *wish.version);
    return tree;
}

} // namespace

void announce(const Plan& plan, const Job& job) {
    constexpr std::array licences{
        "https://docs.nvidia.com/cuda/eula/",
        "https://docs.nvidia.com/deeplearning/cudnn/latest/reference/eula.html",
        "https://docs.nvidia.com/deeplearning/nccl/sla/", "GPL 3 with the GCC runtime exception"};
    const auto what = job.wish.files.empty() ? format("{} {} from {}", title_of(plan.product),
                                                      plan.version, plan.source)
                                             : join(job.wish.files, ", ");
    os::notice(format("{}: {} {}, {}\n  Licence: {}", what, plan.components.size(),
                      plan.components.size() == 1 ? "part" : "parts",
                      plan.size() > 0 ? human_size(plan.size()) : "size unknown",
                      licences.at(static_cast<std::size_t>(plan.product))));
    if (job.ask_first && !os::confirm("Download it?"))
        throw Error("nothing was installed");
}

void check_space(const fs::path& folder, std::uint64_t needed) {
    if (const auto available = os::free_space(folder); available < needed)
        throw Error("not enough space in {}: at least {} is needed, and {} is free", folder,
                    human_size(needed), human_size(available))
            .with_hint(
                "free some with `cudaenv clean`, choose `--profile minimal`, or move CUDAENV_ROOT");
}

Plan preview(const Wish& wish, const InstallContext& context) {
    return make_plan(
        extended(wish, find_installed(wish, wish.version, context.store), context.registry()),
        context);
}

JobResult install(const Job& job, const InstallContext& context) {
    const Store& store = context.store;
    const auto already_there = [&]() -> std::optional<JobResult> {
        const auto installed = find_installed(job.wish, job.wish.version, store);
        return installed && fulfils(installed->plan, job.wish, store.registry())
                   ? std::optional(JobResult{installed->plan, installed->home})
                   : std::nullopt;
    };
    if (auto result = already_there())
        return *result;
    if (job.wish.product == Product::cuda)
        check_toolkit_path(store.settings().root);
    store.prepare();
    const os::Lock lock(store.lock_file());
    store.recover();
    if (auto result = already_there()) // whoever held the lock may have installed it
        return *result;

    Plan plan = preview(job.wish, context);
    const auto old = job.wish.force || !job.wish.files.empty()
                         ? std::nullopt
                         : find_installed(job.wish, plan.version, store);
    const bool adds_to_old = old && plan.source == Source::nvidia && plan.includes(old->plan);
    Plan missing = plan;
    if (adds_to_old)
        std::erase_if(missing.components, [&](const Component& c) {
            return has(old->plan.components, c.name, &Component::name);
        });
    announce(missing, job);
    check_space(store.settings().root, space_needed(missing, store));
    const auto downloads =
        map(missing.components, [&](const Component& c) { return download_file(c, store); });

    Tree tree = [&] {
        Tree fetched = plan.source == Source::conda
                           ? gather_conda(missing, context)
                           : gather_archives(missing, job.wish.files, context);
        if (adds_to_old)
            return laid_over(old->home, std::move(fetched), store);
        plan = missing;
        return job.wish.files.empty() ? std::move(fetched)
                                      : identified(std::move(fetched), plan, job.wish, store);
    }();
    if (plan.product == Product::cuda && !has_runtime(tree))
        throw Error("toolkit-incomplete: what was fetched for CUDA {} holds no runtime library",
                    plan.version);
    finish(tree, plan);
    const auto home = store.home_for(plan.product, plan.version, plan.cuda);
    tree.commit(home);
    std::ranges::for_each(downloads, os::remove_tree);
    return {plan, home, true};
}

} // namespace cudaenv
