#include "base/json.hpp"

namespace cudaenv {

std::string dump(const Json& json) {
    return json.dump(2, ' ', false, Json::error_handler_t::replace);
}

Json parse_json(std::string_view text, std::string_view what) {
    constexpr int deepest = 32;
    const auto limit_depth = [&](int depth, Json::parse_event_t, const Json&) {
        if (depth > deepest)
            throw Error("{} nests deeper than {} levels", what, deepest);
        return true;
    };
    try {
        return Json::parse(decode_text(text), limit_depth);
    } catch (const Json::exception& error) {
        throw Error("{} is not valid JSON: {}", what, printable(after(error.what(), "] "), 160));
    }
}

} // namespace cudaenv
