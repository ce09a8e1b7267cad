#include "base/format.hpp"

#include <algorithm>

namespace cudaenv::detail {

std::string render(fmt::string_view pattern, fmt::format_args arguments) {
    return fmt::vformat(pattern, arguments);
}

fmt::appender TextFormatter::write(std::string_view text, fmt::format_context& context) {
    return std::copy(text.begin(), text.end(), context.out());
}

} // namespace cudaenv::detail
