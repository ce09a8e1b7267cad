#include "install/tree.hpp"

namespace cudaenv {

std::string Tree::read(const fs::path& place) const {
    return has_file(place) ? os::read_file(root() / place, 16 << 20) : "";
}

/// Removes what is there rather than writing into it: it may be a hard link to an installed file.
fs::path Tree::vacate(const fs::path& place) {
    inventory_.links.erase(place);
    if (inventory_.files.erase(place) > 0)
        os::remove_tree(root() / place);
    else
        os::make_folders((root() / place).parent_path());
    return root() / place;
}

void Tree::add_file(const fs::path& place, const Stream& bytes, os::Mode mode) {
    constexpr std::uint64_t flush_interval = 8 << 20;
    const auto file = os::File::create(vacate(place), mode);
    Inventory::Content content;
    pump(bytes, [&](std::string_view block) {
        file.write(block);
        content.add(block);
        if (content.size % flush_interval < block.size())
            file.start_flush();
    });
    inventory_.files[place] = content;
}

void Tree::add_text(const fs::path& place, std::string_view text, os::Mode mode) {
    add_file(place, stream_of(text), mode);
}

void Tree::add_link(const fs::path& place, const fs::path& target) {
    if (place == target)
        return;
    vacate(place);
    inventory_.links[place] = target;
}

void Tree::add_copy(const fs::path& place, const fs::path& original) {
    if (place == original)
        return;
    os::share_file(root() / original, vacate(place));
    inventory_.files[place] = inventory_.files.at(original);
}

void Tree::move_in(const fs::path& place, const fs::path& file) {
    os::move(file, vacate(place));
    inventory_.files[place] = Inventory::Content::of(root() / place);
}

void Tree::absorb(Tree other) {
    for (const auto& [place, content] : other.inventory_.files) {
        os::move(other.root() / place, vacate(place));
        inventory_.files[place] = content;
    }
    for (const auto& [place, target] : other.inventory_.links)
        add_link(place, target);
}

void Tree::share(const fs::path& home) {
    const auto installed = Inventory::load(home);
    for (const auto& [place, content] : installed.files) {
        os::share_file(home / place, vacate(place));
        inventory_.files[place] = content;
    }
    for (const auto& [place, target] : installed.links)
        add_link(place, target);
}

void Tree::seal() {
    // Every link's folder exists by now, so a link that would be another's parent is left out.
    std::erase_if(inventory_.links,
                  [&](const auto& link) { return os::is_present(root() / link.first); });
    inventory_.save(root());
    for (const auto& [place, target] : inventory_.links)
        os::make_link(Inventory::link_text(place, target), root() / place);
}

void Tree::commit(const fs::path& home) {
    os::flush_file_system(root());
    folder_.commit(home);
}

} // namespace cudaenv
