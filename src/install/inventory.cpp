#include "install/inventory.hpp"

#include "base/json.hpp"
#include "base/ranges.hpp"
#include "install/stream.hpp"
#include "os/file.hpp"
#include "os/folders.hpp"

#include <lzma.h>

namespace cudaenv {

CUDAENV_JSON(Inventory::Content, size, crc)
CUDAENV_JSON(Inventory, files, links)

namespace {

fs::path inventory_file(const fs::path& home) {
    return home / ".cudaenv/inventory.json";
}

std::string problem_with(const fs::path& file, const Inventory::Content& expected) {
    if (!os::is_file(file))
        return "missing";
    if (os::size_of(file) != expected.size)
        return format("{} bytes in place of {}", os::size_of(file), expected.size);
    try {
        return Inventory::Content::of(file) == expected ? "" : "changed";
    } catch (const Error& error) {
        return error.what();
    }
}

} // namespace

void Inventory::Content::add(std::string_view bytes) {
    crc = lzma_crc64(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size(), crc);
    size += bytes.size();
}

Inventory::Content Inventory::Content::of(const fs::path& file) {
    Content content;
    const auto input = os::File::open(file);
    pump([&](std::span<char> buffer) { return input.read(buffer); },
         [&](std::string_view bytes) { content.add(bytes); });
    return content;
}

Inventory Inventory::load(const fs::path& home) {
    const auto file = inventory_file(home);
    // Not parse_json(), whose depth check takes quadratic time on a large object.
    try {
        return Json::parse(os::read_file(file, 64 << 20)).get<Inventory>();
    } catch (const Json::exception&) {
        throw Error("{} is damaged", file).with_hint("install the package again with --force");
    }
}

void Inventory::save(const fs::path& home) const {
    Json json = *this;
    json["format"] = 1;
    os::write_file(inventory_file(home), dump(json));
}

fs::path Inventory::link_text(const fs::path& place, const fs::path& target) {
    return ("/" / target).lexically_relative(("/" / place).parent_path());
}

std::vector<Damage> find_damage(const fs::path& home) {
    const auto inventory = Inventory::load(home);
    auto damage = map(inventory.files, [](const auto& file) { return Damage{file.first}; });
    os::in_parallel(damage.size(), os::core_count(), [&](std::size_t i) {
        damage[i].problem = problem_with(home / damage[i].file, inventory.files.at(damage[i].file));
    });
    std::erase_if(damage, [](const Damage& entry) { return entry.problem.empty(); });
    for (const auto& [place, target] : inventory.links) {
        std::error_code error;
        if (fs::read_symlink(home / place, error) != Inventory::link_text(place, target))
            damage.push_back({place, error ? "missing link" : "link points elsewhere"});
    }
    return damage;
}

} // namespace cudaenv
