#include "base/embedded.hpp"

#include "base/error.hpp"

namespace cudaenv {

std::string_view embedded(std::string_view name) {
    for (const auto& file : embedded_files())
        if (file.name == name)
            return file.text;
    throw Error("this build of cudaenv lacks {}", name);
}

} // namespace cudaenv
