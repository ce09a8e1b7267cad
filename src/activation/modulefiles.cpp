#include "activation/modulefiles.hpp"

namespace cudaenv {
namespace {

constexpr std::string_view module_marker = "Written by `cudaenv modulefiles`.";

/// In double quotes, with a backslash before each special character.
std::string module_string(std::string_view text, std::string_view special) {
    std::string literal = "\"";
    for (const char c : text)
        literal += c == '\n' ? "\\n" : format("{}{}", contains(special, {&c, 1}) ? "\\" : "", c);
    return literal + '"';
}

} // namespace

std::string lua_modulefile(std::string_view description, const Change& change) {
    const auto lua = [](std::string_view text) { return module_string(text, "\\\""); };
    auto text = format("-- {}\nwhatis({})\n", module_marker, lua(description));
    for (const auto& [variable, value] : change.assignments)
        text += format("pushenv({}, {})\n", lua(variable), lua(value));
    for (const auto& [variable, value] : change.prefixes)
        text += format("prepend_path({}, {}, \"{}\")\n", lua(variable), lua(value),
                       separator_of(variable));
    return text;
}

std::string tcl_modulefile(std::string_view description, const Change& change) {
    const auto tcl = [](std::string_view text) { return module_string(text, "\\\"$[]{}"); };
    auto text = format("#%Module1.0\n# {}\nmodule-whatis {}\nconflict cuda\n", module_marker,
                       tcl(description));
    for (const auto& [variable, value] : change.assignments)
        text += format("setenv {} {}\n", variable, tcl(value));
    for (const auto& [variable, value] : change.prefixes)
        text += format("prepend-path {}{} {}\n", separator_of(variable) == ':' ? "" : "-d \" \" ",
                       variable, tcl(value));
    return text;
}

bool is_our_modulefile(std::string_view text) {
    return contains(text, module_marker);
}

} // namespace cudaenv
