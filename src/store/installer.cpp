#include "store/installer.hpp"

#include "os/file.hpp"
#include "os/folders.hpp"
#include "os/process.hpp"
#include "store/json.hpp"

namespace cudaenv {

bool Component::matches(const Component& other) const {
    return name == other.name && version == other.version &&
           (sha256.empty() || other.sha256.empty() || sha256 == other.sha256);
}

std::uint64_t Plan::size() const {
    std::uint64_t total = 0;
    for (const auto& component : components)
        total += component.size;
    return total;
}

bool Plan::includes(const Plan& other) const {
    return std::ranges::all_of(other.components, [&](const Component& wanted) {
        return std::ranges::any_of(components,
                                   [&](const Component& own) { return own.matches(wanted); });
    });
}

JobResult run_installer(const Job& job, Environment environment) {
    const auto installer = os::installation_prefix() / "libexec/cudaenv/cudaenv-install";
    environment.set("LD_LIBRARY_PATH", std::nullopt); // a conda libcurl there would break it
    const auto outcome = os::run({{installer, dump(job)}, std::move(environment)});
    if (!outcome.succeeded())
        throw Error("{} {}", installer, outcome.describe());
    auto result = parse_json_as<JobResult>(outcome.output, "the installer's answer");
    if (result.error)
        throw Error("{}", *result.error).with_hint("{}", result.hint);
    return result;
}

fs::path receipt_file(const fs::path& home) {
    return home / ".cudaenv/receipt.json";
}

std::optional<Receipt> read_receipt(const fs::path& home) {
    const auto file = receipt_file(home);
    if (!os::is_file(file))
        return std::nullopt;
    auto receipt = parse_json_as<Receipt>(os::read_file(file, 1 << 20), file.native());
    if (receipt.format > Receipt{}.format)
        throw Error("{} was written by a newer cudaenv", file).with_hint("upgrade cudaenv");
    return receipt;
}

} // namespace cudaenv
