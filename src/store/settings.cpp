#include "store/settings.hpp"

#include "base/ranges.hpp"
#include "base/toml.hpp"
#include "os/file.hpp"
#include "os/folders.hpp"

namespace cudaenv {
namespace {

fs::path find_root(const Environment& environment) {
    if (const auto root = environment.value("CUDAENV_ROOT"); !root.empty())
        return os::absolute_path(root);
    if (const fs::path data = environment.value("XDG_DATA_HOME"); data.is_absolute())
        return data / "cudaenv";
    const fs::path home = environment.value("HOME");
    return (home.is_absolute() ? home : "/nonexistent") / ".local/share/cudaenv";
}

void read_config(Settings& settings, const fs::path& file, const Environment& environment) {
    const auto document = parse_toml(os::read_file(file, 64 << 10), file.native());
    const Fields fields(document, file);
    fields.check_format(1);
    const Strings known{"format",   "source",       "mirror",    "offline",       "shared_roots",
                        "discover", "library_path", "ca_bundle", "stall_seconds", "gpu_seconds"};
    for (const auto& key : fields.keys())
        if (const auto meant = has(known, key) ? std::nullopt : closest(key, known))
            throw Error("{} is not a setting", fields.describe(key))
                .with_hint("did you mean `{}`?", *meant);

    const auto to_path = [&](const std::string& text) {
        return os::absolute_path(text.starts_with("~/")
                                     ? fs::path(environment.value("HOME") + text.substr(1))
                                     : file.parent_path() / text);
    };
    const auto read_seconds = [&](std::string_view key, std::chrono::seconds& limit) {
        if (const auto value = fields.number(key))
            limit = std::chrono::seconds(std::clamp<std::uint64_t>(*value, 1, 86400));
    };
    if (const auto source = fields.choice<Source>("source"))
        settings.source = {*source, file};
    if (const auto mirror = fields.text("mirror"))
        settings.mirror = {*mirror, file};
    if (const auto offline = fields.flag("offline"))
        settings.offline = *offline ? std::optional(file.native()) : std::nullopt;
    if (const auto folders = fields.texts("discover"))
        settings.discover = map(*folders, to_path);
    if (const auto bundle = fields.text("ca_bundle"))
        settings.ca_bundle = to_path(*bundle);
    append(settings.shared_roots, map(fields.texts("shared_roots").value_or(Strings{}), to_path));
    settings.library_path =
        fields.choice<LibraryPath>("library_path").value_or(settings.library_path);
    read_seconds("stall_seconds", settings.stall_limit);
    read_seconds("gpu_seconds", settings.gpu_limit);
}

} // namespace

Settings Settings::load(const Environment& environment) {
    Settings settings{.root = find_root(environment)};
    for (const auto& file : settings.files())
        if (os::is_present(file))
            read_config(settings, file, environment);

    if (const auto source = environment.value("CUDAENV_SOURCE"); !source.empty())
        settings.source = {parse_choice<Source>(source, "CUDAENV_SOURCE"), "CUDAENV_SOURCE"};
    if (const auto mirror = environment.value("CUDAENV_MIRROR"); !mirror.empty())
        settings.mirror = {mirror, "CUDAENV_MIRROR"};
    if (const auto offline = lower(environment.value("CUDAENV_OFFLINE")); !offline.empty())
        settings.offline = has(Strings{"0", "false", "no", "off"}, offline)
                               ? std::nullopt
                               : std::optional("CUDAENV_OFFLINE");
    if (environment.get("CUDAENV_SHARED_ROOTS"))
        settings.shared_roots = map(environment.folders("CUDAENV_SHARED_ROOTS"), os::absolute_path);
    if (environment.get("CUDAENV_DISCOVER"))
        settings.discover = map(environment.folders("CUDAENV_DISCOVER"), os::absolute_path);
    std::erase(settings.shared_roots, settings.root);
    return settings;
}

std::vector<fs::path> Settings::files() const {
    return {"/etc/cudaenv/config.toml", root / "config.toml"};
}

std::vector<fs::path> Settings::roots() const {
    std::vector all{root};
    append(all, shared_roots);
    return all;
}

} // namespace cudaenv
