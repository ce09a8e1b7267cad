#pragma once

#include "store/installer.hpp"

namespace cudaenv {

/// Every file and link of a package, by its path inside it, as it was installed.
struct Inventory {
    /// CRC-64 finds damage at a small fraction of the cost of SHA-256, which guards the downloads.
    struct Content {
        std::uint64_t size = 0;
        std::uint64_t crc = 0;

        void add(std::string_view bytes);
        static Content of(const fs::path& file);
        bool operator==(const Content&) const = default;
    };

    std::map<std::string, Content> files;
    std::map<std::string, std::string> links; ///< the target is a path inside the package too

    static Inventory load(const fs::path& home);
    void save(const fs::path& home) const;

    /// What a link must hold in order to reach its target.
    static fs::path link_text(const fs::path& place, const fs::path& target);
};

/// The files of an installed package that are missing or changed.
std::vector<Damage> find_damage(const fs::path& home);

} // namespace cudaenv
