#include "store/store.hpp"

#include "base/ranges.hpp"
#include "os/folders.hpp"
#include "os/lock.hpp"
#include "registry/queries.hpp"
#include "store/discovery.hpp"
#include "store/toolkit.hpp"

namespace cudaenv {
namespace {

constexpr unsigned store_format = 1;

std::string_view shelf_of(Product product) {
    return product == Product::cuda ? "toolkits" : name_of(product);
}

void check_store_format(const fs::path& root) {
    const auto found = parse_number<unsigned>(trim(os::read_start(root / "format", 16)));
    if (found > store_format)
        throw Error("the store {} has format {}, and this cudaenv reads up to {}", root, *found,
                    store_format)
            .with_hint("upgrade cudaenv");
}

std::vector<fs::path> registry_overlays(const Settings& settings) {
    auto folders = map(settings.roots(), [](const fs::path& root) { return root / "registry.d"; });
    std::ranges::reverse(folders);
    return folders;
}

void sort_oldest_first(std::vector<Package>& packages) {
    std::ranges::stable_sort(packages, [](const Package& a, const Package& b) {
        return std::tie(a.version, b.provenance) < std::tie(b.version, a.provenance);
    });
}

} // namespace

Store::Store(const Environment& environment)
    : settings_(Settings::load(environment)), registry_(registry_overlays(settings_)),
      module_path_(environment.folders("MODULEPATH")) {}

std::vector<Package> Store::managed(Product product) const {
    std::vector<Package> found;
    for (const auto& root : settings_.roots()) {
        check_store_format(root);
        const fs::path shelf = root / shelf_of(product);
        for (const auto& name : os::list(shelf)) {
            auto version = Version::parse(before(name, "-cuda"));
            auto cuda = Version::parse(after(name, "-cuda"));
            if (version && contains(name, "-") == cuda.has_value())
                found.push_back(
                    {product, std::move(*version), std::move(cuda),
                     root == settings_.root ? Provenance::installed : Provenance::shared,
                     shelf / name});
        }
    }
    return found;
}

std::vector<Package> Store::packages(Product product, Provenance furthest) const {
    auto found = managed(product);
    const auto add_foreign = [&](const fs::path& home, Provenance provenance) {
        if (std::ranges::any_of(found, [&](const Package& p) {
                return !p.is_managed() && os::same_file(p.home, home);
            }))
            return;
        const bool ours = std::ranges::any_of(
            settings_.roots(), [&](const fs::path& root) { return os::is_within(home, root); });
        if (auto version = ours ? std::nullopt : identify_toolkit(home, registry_))
            found.push_back({product, std::move(*version), {}, provenance, home});
    };
    if (product == Product::cuda) {
        for (const auto& root : settings_.roots())
            for (const auto& name : os::list(root / "links"))
                add_foreign(os::real_path(root / "links" / name), Provenance::linked);
    }
    if (product == Product::cuda && furthest == Provenance::discovered)
        for (const auto& home : candidate_homes(settings_, module_path_))
            add_foreign(home, Provenance::discovered);
    sort_oldest_first(found);
    return found;
}

std::optional<Package> Store::best(std::vector<Package> packages, const Version& request,
                                   const std::optional<Version>& toolkit) const {
    std::erase_if(packages, [&](const Package& package) {
        if (package.product == Product::cuda)
            return !satisfies(registry_, request, package.version);
        return !request.covers(package.version) ||
               (toolkit && package.cuda && !variant_suits(*package.cuda, *toolkit));
    });
    sort_oldest_first(packages);
    return packages.empty() ? std::nullopt : std::optional(std::move(packages.back()));
}

std::optional<Package> Store::find(Product product, const Version& request,
                                   const std::optional<Version>& toolkit) const {
    // Within a series, a toolkit that someone chose to install or link beats one that is merely
    // there. That also spares most switches the search.
    auto chosen = request.size() > 1 ? best(packages(product, Provenance::shared), request, toolkit)
                                     : std::nullopt;
    return chosen ? chosen : best(packages(product), request, toolkit);
}

std::optional<Package> Store::find_managed(Product product, const Version& request,
                                           const std::optional<Version>& toolkit) const {
    return best(managed(product), request, toolkit);
}

Package Store::link(const fs::path& path) const {
    const fs::path home = toolkit_home_near(os::real_path(path));
    if (!os::is_folder(home))
        throw Error("{} is not a folder", path);
    if (os::is_within(home, os::real_path(settings_.root)))
        throw Error("{} is in cudaenv's own store, and needs no link", path);
    const auto version = identify_toolkit(home, registry_);
    if (!version)
        throw Error(
            "{} is not a CUDA toolkit: it has no version file, runtime header or runtime library",
            path);
    check_toolkit_path(home);
    prepare();
    os::make_link(home, settings_.root / "links" / version->str());
    return {Product::cuda, *version, {}, Provenance::linked, home};
}

void Store::remove(const Package& package) const {
    if (package.provenance == Provenance::linked) {
        const fs::path links = settings_.root / "links";
        const auto entries = os::list(links);
        if (const auto* name = first_where(
                entries, [&](const auto& n) { return os::same_file(links / n, package.home); }))
            return os::remove_tree(links / *name);
    }
    if (package.provenance != Provenance::installed)
        throw Error("{} at {} is not in your own store, so cudaenv leaves it alone",
                    package.describe(), package.home);
    prepare();
    const os::Lock lock(lock_file());
    const auto doomed = os::Scratch::folder_in(staging());
    os::move(package.home, doomed.path() / "removed");
    for (const auto& name : os::list(views()))
        if (package.product == Product::cuda && name.starts_with(package.version.str() + "-"))
            os::remove_tree(views() / name);
}

void Store::prepare() const {
    check_store_format(settings_.root);
    try {
        if (!os::is_file(settings_.root / "format"))
            os::write_file(settings_.root / "format", format("{}\n", store_format));
    } catch (Error& error) {
        throw std::move(error).with_hint("set CUDAENV_ROOT to a folder that you can write to");
    }
}

void Store::recover() const {
    os::remove_tree(staging());
    for (const auto product : all_products) {
        const fs::path shelf = settings_.root / shelf_of(product);
        for (const auto& name : os::list(shelf)) {
            const fs::path home = shelf / fs::path(name).stem();
            if (shelf / name != os::Scratch::aside(home))
                continue;
            if (os::is_present(home))
                os::remove_tree(shelf / name);
            else
                os::move(shelf / name, home);
        }
    }
}

std::string Store::change_stamp() const {
    std::string stamp = join(module_path_, ":");
    for (const auto& file : settings_.files())
        stamp += os::change_stamp(file);
    for (const auto& root : settings_.roots()) {
        stamp += root.native() + os::change_stamp(root / "links");
        for (const auto product : all_products)
            stamp += os::change_stamp(root / shelf_of(product));
    }
    for (const auto& folder : discovery_folders(settings_))
        stamp += os::change_stamp(folder);
    return stamp;
}

fs::path Store::home_for(Product product, const Version& version,
                         const std::optional<Version>& cuda) const {
    return settings_.root / shelf_of(product) /
           (cuda ? format("{}-cuda{}", version, *cuda) : version.str());
}

} // namespace cudaenv
