#include "install/catalogue.hpp"

#include "os/file.hpp"
#include "os/folders.hpp"

namespace cudaenv {

std::string redist_root(Product product) {
    return format("https://developer.download.nvidia.com/compute/{}/redist/", product);
}

std::string manifest_url(Product product, std::string_view label) {
    return format("{}redistrib_{}.json", redist_root(product), label);
}

std::string Catalogue::fetch(const std::string& url) const {
    const fs::path copy = store_.cache() / "manifests" / fingerprint(network_.locate(url));
    std::string text;
    try {
        text = network_.fetch_text(url, manifest_size_limit);
    } catch (const Unreachable&) {
        if (!os::is_file(copy))
            throw;
        return os::read_file(copy, manifest_size_limit);
    }
    try {
        os::write_file(copy, text);
    } catch (const Error&) { // looking needs no writable root
    }
    return text;
}

Strings Catalogue::labels(Product product) const {
    try {
        return parse_index(fetch(redist_root(product)));
    } catch (const Unreachable&) {
        throw;
    } catch (const Error&) { // many servers list no folders
        return {};
    }
}

std::vector<ManifestEntry> Catalogue::manifest(Product product, std::string_view label,
                                               os::Platform platform) const {
    const auto url = manifest_url(product, label);
    if (!manifests_.contains(url))
        manifests_.emplace(url, fetch(url));
    return parse_manifest(manifests_.at(url), redist_root(product), platform,
                          fs::path(url).filename().native());
}

} // namespace cudaenv
