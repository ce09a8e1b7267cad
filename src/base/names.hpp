#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <type_traits>

namespace cudaenv {

/// An enum whose values are spelled in files and on the command line. Beside it stands
/// `constexpr auto names(Enum)`, which returns the spellings in the order of declaration.
template <class Enum>
concept NamedEnum = std::is_enum_v<Enum> && requires(Enum value) {
    names(value);
};

template <NamedEnum Enum>
constexpr std::string_view name_of(Enum value) {
    return names(value).at(static_cast<std::size_t>(value));
}

template <NamedEnum Enum>
constexpr std::optional<Enum> from_name(std::string_view name) {
    const auto spellings = names(Enum{});
    for (std::size_t i = 0; i < spellings.size(); ++i)
        if (spellings[i] == name)
            return static_cast<Enum>(i);
    return std::nullopt;
}

} // namespace cudaenv
