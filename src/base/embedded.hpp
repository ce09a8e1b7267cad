#pragma once

#include <span>
#include <string_view>

namespace cudaenv {

/// A file of shell/, hooks/, kernels/ or registry/, compiled into the program.
struct EmbeddedFile {
    std::string_view name;
    std::string_view text;
};

std::span<const EmbeddedFile> embedded_files();

/// The text of an embedded file, named by its path in the source tree.
std::string_view embedded(std::string_view name);

std::string_view program_version();

} // namespace cudaenv
