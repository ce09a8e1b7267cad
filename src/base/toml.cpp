#include "base/toml.hpp"

#include <algorithm>

namespace cudaenv {

namespace {

/// toml++ 3.3 has undefined behaviour when it looks for white space and finds a letter that is not
/// ASCII. Such letters belong in strings and comments only, so they are refused elsewhere first.
void check_letters(std::string_view text, std::string_view origin) {
    char open = '\0'; // a quote, or '#'
    bool escaped = false;
    bool after_escape = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        if (static_cast<unsigned char>(c) >= 0x80 && (open == '\0' || after_escape))
            throw Error("{}, line {}: a character that is not ASCII, such as a curly quote, stands "
                        "outside a string",
                        origin, std::ranges::count(text.substr(0, at), '\n') + 1);
        if (open == '\0' && (c == '"' || c == '\'' || c == '#'))
            open = c;
        else if (!escaped && c == (open == '#' ? '\n' : open))
            open = '\0';
        escaped = open == '"' && c == '\\' && !escaped;
        after_escape = escaped || (after_escape && trim({&c, 1}).empty());
    }
}

} // namespace

toml::table parse_toml(std::string_view bytes, std::string_view origin) {
    constexpr std::ptrdiff_t most_dots = 200; // toml++ recurses once for each part of a dotted key
    const auto text = decode_text(bytes);
    for (const auto& line : split(text, '\n'))
        if (!trim(line).starts_with('#') && std::ranges::count(before(line, "="), '.') > most_dots)
            throw Error("{} has a key of more than {} parts", origin, most_dots);
    check_letters(text, origin);
    try {
        return toml::parse(text);
    } catch (const toml::parse_error& error) {
        throw Error("{}, line {}: {}", origin, error.source().begin.line,
                    printable(error.description(), 160));
    }
}

std::string toml_string(std::string_view text) {
    std::string literal = "\"";
    for (const char c : text) {
        if (c == '"' || c == '\\')
            literal += '\\';
        literal +=
            static_cast<unsigned char>(c) < 0x20 ? format("\\u{:04x}", int{c}) : std::string(1, c);
    }
    return literal + '"';
}

template <class T>
const T* Fields::get(std::string_view key, std::string_view expected) const {
    const toml::node* node = table_->get(key);
    if (node != nullptr && node->as<T>() == nullptr)
        throw Error("{} must be {}", describe(key), expected);
    return node != nullptr ? node->as<T>() : nullptr;
}

std::optional<std::string> Fields::text(std::string_view key) const {
    const auto* value = get<toml::value<std::string>>(key, "text in quotes");
    return value != nullptr ? std::optional(value->get()) : std::nullopt;
}

std::optional<Version> Fields::version(std::string_view key) const {
    const auto value = text(key);
    auto parsed = value ? Version::parse(*value) : std::nullopt;
    if (value && !parsed)
        throw Error("{} is \"{}\", which is not a version", describe(key), printable(*value));
    return parsed;
}

std::optional<std::uint64_t> Fields::number(std::string_view key) const {
    const auto* value = get<toml::value<std::int64_t>>(key, "a whole number");
    if (value != nullptr && value->get() < 0)
        throw Error("{} must not be negative", describe(key));
    return value != nullptr ? std::optional(static_cast<std::uint64_t>(value->get()))
                            : std::nullopt;
}

std::optional<bool> Fields::flag(std::string_view key) const {
    const auto* value = get<toml::value<bool>>(key, "true or false");
    return value != nullptr ? std::optional(value->get()) : std::nullopt;
}

std::optional<Strings> Fields::texts(std::string_view key) const {
    const auto* array = get<toml::array>(key, "a list");
    if (array == nullptr)
        return std::nullopt;
    Strings values;
    for (const auto& item : *array) {
        if (!item.is_string())
            throw Error("{} must list text in quotes", describe(key));
        values.push_back(item.as_string()->get());
    }
    return values;
}

Strings Fields::keys() const {
    Strings result;
    for (const auto& [key, value] : *table_)
        result.emplace_back(key.str());
    return result;
}

Fields Fields::table(std::string_view key) const {
    static const toml::table none;
    const auto* inner = get<toml::table>(key, "a table");
    return {inner != nullptr ? *inner : none, describe(key)};
}

std::vector<Fields> Fields::tables(std::string_view key) const {
    std::vector<Fields> result;
    if (const auto* array = get<toml::array>(key, "a list")) {
        for (const auto& item : *array) {
            if (!item.is_table())
                throw Error("{} must list tables", describe(key));
            result.emplace_back(*item.as_table(), describe(key));
        }
    }
    return result;
}

void Fields::check_format(std::uint64_t known) const {
    if (const auto found = number("format").value_or(known); found > known)
        throw Error("{} has format {}, and this cudaenv reads up to {}", origin_, found, known)
            .with_hint("upgrade cudaenv");
}

std::string Fields::describe(std::string_view key) const {
    return format("`{}` in {}", printable(key), origin_);
}

} // namespace cudaenv
