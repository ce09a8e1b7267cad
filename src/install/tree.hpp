#pragma once

#include "install/inventory.hpp"
#include "install/stream.hpp"
#include "os/file.hpp"
#include "os/folders.hpp"

namespace cudaenv {

/// A package under construction. It holds no symbolic link until it is sealed, so nothing can be
/// written through one; and links are kept as paths inside the tree, so none can lead out of it.
/// Places are relative, without "..".
class Tree {
public:
    explicit Tree(const fs::path& staging) : folder_(os::Scratch::folder_in(staging)) {}

    const fs::path& root() const { return folder_.path(); }
    const Inventory& inventory() const { return inventory_; }
    bool has_file(const fs::path& place) const { return inventory_.files.contains(place); }
    std::string read(const fs::path& place) const;

    // Each of these replaces what is at its place.
    void add_file(const fs::path& place, const Stream& bytes, os::Mode mode = os::Mode::plain);
    void add_text(const fs::path& place, std::string_view text, os::Mode mode = os::Mode::plain);
    void add_link(const fs::path& place, const fs::path& target);
    void add_copy(const fs::path& place, const fs::path& original);
    void move_in(const fs::path& place, const fs::path& file);

    /// Lays another tree over this one.
    void absorb(Tree other);

    /// Takes in an installed package, by hard links, leaving that as it is.
    void share(const fs::path& home);

    /// Creates the links and writes the inventory.
    void seal();

    /// Puts the sealed tree in its place, in one step.
    void commit(const fs::path& home);

private:
    fs::path vacate(const fs::path& place);

    os::Scratch folder_;
    Inventory inventory_;
};

} // namespace cudaenv
