#pragma once

#include "store/package.hpp"
#include "store/settings.hpp"

#include <map>

namespace cudaenv {

inline constexpr std::string_view short_pin_name = ".cuda-version";
inline constexpr std::string_view full_pin_name = "cudaenv.toml";
inline constexpr std::uint64_t pin_size_limit = 64 << 10;

/// What a pin asks for: versions, and never a path or a command.
struct Pin {
    /// A pin without a CUDA version is `system`: no switch.
    std::map<Product, Version> versions;
    std::optional<LibraryPath> library_path;

    std::optional<Version> get(Product product) const;
    bool is_system() const { return !versions.contains(Product::cuda); }

    /// "12.4" or "system".
    std::string cuda_text() const;
    bool operator==(const Pin&) const = default;
};

/// A version as people write it: 12.4, v12.4, cuda-12.4, "CUDA 12.4", cu124.
std::optional<Version> parse_request(Product product, std::string_view text);

/// Sets one version of a pin from such a text; `origin` names the text in errors.
void set_request(Pin& pin, Product product, std::string_view text, std::string_view origin);

// The two kinds of file, from their bytes.
Pin parse_short_pin(std::string_view bytes, std::string_view origin);
Pin parse_full_pin(std::string_view bytes, std::string_view origin);

Pin read_pin(const fs::path& file);

// A file's new text: it says `pin`, and keeps the old one's comments, other keys and line ends.
std::string edit_short_pin(std::string_view old_bytes, const Pin& pin);
std::string edit_full_pin(std::string_view old_bytes, const Pin& pin);

} // namespace cudaenv
