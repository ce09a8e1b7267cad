#include "pin/pin.hpp"

#include "base/ranges.hpp"
#include "base/toml.hpp"
#include "os/file.hpp"

namespace cudaenv {
namespace {

constexpr std::string_view library_path_key = "library_path";

std::string_view unquote(std::string_view text) {
    text = trim(text);
    const bool quoted = text.size() >= 2 && (text.front() == '"' || text.front() == '\'') &&
                        text.back() == text.front();
    return quoted ? trim(text.substr(1, text.size() - 2)) : text;
}

/// Wheel tags run major and minor together: cu92 is 9.2 and cu124 is 12.4, but cu12 is 12.
std::optional<Version> parse_wheel_tag(std::string_view digits) {
    const auto number = parse_number<unsigned>(digits);
    if (!number || digits.size() > 4)
        return Version::parse(digits);
    if (*number < 65)
        return Version{*number};
    return digits.size() == 4 ? Version{*number / 100, *number % 100}
                              : Version{*number / 10, *number % 10};
}

/// A text file as lines, to be put together again with the line ends it had.
struct Lines {
    explicit Lines(std::string_view bytes) {
        auto text = decode_text(bytes);
        ending = contains(text, "\r\n") ? "\r\n" : "\n";
        items = split(replace_all(replace_all(text, "\r\n", "\n"), "\r", "\n"), '\n');
        if (!items.empty() && items.back().empty())
            items.pop_back();
    }
    std::string text() const { return join(items, ending) + std::string(ending); }

    Strings items;
    std::string_view ending;
};

/// What a line says, from `start` up to any comment.
std::string_view content_of(std::string_view line, std::size_t start = 0) {
    return trim(before(line.substr(start), "#"));
}

/// Replaces a piece of the line, given as a view into it.
void replace_in(std::string& line, std::string_view piece, std::string_view text) {
    if (piece.empty())
        line.insert(line.find('=') + 1, text);
    else
        line.replace(static_cast<std::size_t>(piece.data() - line.data()), piece.size(), text);
}

/// The line that sets a top-level key; the end of the top level if there is none.
std::pair<Strings::iterator, bool> find_key(Strings& lines, std::string_view key) {
    const auto end =
        std::ranges::find_if(lines, [](const auto& line) { return trim(line).starts_with('['); });
    const auto line = std::find_if(lines.begin(), end, [&](const auto& l) {
        return contains(l, "=") && unquote(before(l, "=")) == key;
    });
    return {line, line != end};
}

std::string_view value_of(const std::string& line) {
    return content_of(line, line.find('=') + 1);
}

Strings pin_keys() {
    auto keys = map(all_products, [](Product product) { return std::string(name_of(product)); });
    keys.emplace_back(library_path_key);
    return keys;
}

} // namespace

std::optional<Version> Pin::get(Product product) const {
    const auto found = versions.find(product);
    return found == versions.end() ? std::nullopt : std::optional(found->second);
}

std::string Pin::cuda_text() const {
    return is_system() ? "system" : versions.at(Product::cuda).str();
}

std::optional<Version> parse_request(Product product, std::string_view text) {
    const auto spelled = lower(unquote(replace_all(text, "\xc2\xa0", " ")));
    std::string_view rest = spelled;
    const auto drop = [&](std::string_view prefix) {
        const bool found = rest.starts_with(prefix);
        rest.remove_prefix(found ? prefix.size() : 0);
        rest.remove_prefix(std::min(rest.find_first_not_of(found ? " \t-_=@" : ""), rest.size()));
        return found;
    };
    const bool is_tag = !drop(name_of(product)) && product == Product::cuda && drop("cu");
    drop("v");
    if (rest.ends_with(".x") || rest.ends_with(".*"))
        rest.remove_suffix(2);
    const auto version = is_tag ? parse_wheel_tag(rest) : Version::parse(rest);
    return version ? std::optional(version->first(version->size())) : std::nullopt;
}

void set_request(Pin& pin, Product product, std::string_view text, std::string_view origin) {
    const auto word = lower(unquote(text));
    if (word == "system" || (product != Product::cuda && (word == "none" || word == "auto")))
        pin.versions.erase(product);
    else if (auto version = parse_request(product, text))
        pin.versions.insert_or_assign(product, std::move(*version));
    else
        throw Error("{} says \"{}\", which is not a {} version such as {}", origin, printable(text),
                    title_of(product), product == Product::cuda ? "12.4" : "9");
}

Pin parse_short_pin(std::string_view bytes, std::string_view origin) {
    std::optional<Pin> found;
    for (const auto& line : Lines(bytes).items) {
        if (content_of(line).empty())
            continue;
        Pin pin;
        set_request(pin, Product::cuda, content_of(line), origin);
        if (found && *found != pin)
            throw Error("{} names both {} and {}; a pin holds one version", origin,
                        found->cuda_text(), pin.cuda_text());
        found = std::move(pin);
    }
    if (!found)
        throw Error("{} names no version", origin);
    return *found;
}

Pin parse_full_pin(std::string_view bytes, std::string_view origin) {
    // Bare values get their quotes first: as a number, 12.10 would be 12.1.
    Lines lines(bytes);
    for (const auto& key : pin_keys()) {
        const auto [line, found] = find_key(lines.items, key);
        if (const auto value = found ? value_of(*line) : "";
            !value.empty() && !contains("\"'[{", value.substr(0, 1)))
            replace_in(*line, value, toml_string(value));
    }
    const auto document = parse_toml(lines.text(), origin);
    const Fields fields(document, std::string(origin));
    fields.check_format(1);
    for (const auto& key : fields.keys())
        if (const auto meant = replace_all(lower(key), "-", "_");
            key != meant && has(pin_keys(), meant))
            throw Error("{} must be spelled `{}`", fields.describe(key), meant);
    fields.require(&Fields::text, name_of(Product::cuda));
    Pin pin{.library_path = fields.choice<LibraryPath>(library_path_key)};
    for (const auto product : all_products)
        if (const auto text = fields.text(name_of(product)))
            set_request(pin, product, *text, fields.describe(name_of(product)));
    return pin;
}

Pin read_pin(const fs::path& file) {
    const auto bytes = os::read_file(file, pin_size_limit);
    return file.extension() == ".toml" ? parse_full_pin(bytes, file.native())
                                       : parse_short_pin(bytes, file.native());
}

std::string edit_short_pin(std::string_view old_bytes, const Pin& pin) {
    Lines lines(old_bytes);
    bool written = false;
    for (auto& line : lines.items) {
        if (content_of(line).empty())
            continue;
        if (std::exchange(written, true))
            line.insert(0, "# ");
        else
            replace_in(line, content_of(line), pin.cuda_text());
    }
    if (!written)
        lines.items.push_back(pin.cuda_text());
    return lines.text();
}

std::string edit_full_pin(std::string_view old_bytes, const Pin& pin) {
    Lines lines(old_bytes);
    const auto set = [&](std::string_view key, const std::optional<std::string>& value) {
        const auto [line, found] = find_key(lines.items, key);
        if (found && value)
            replace_in(*line, value_of(*line), toml_string(*value));
        else if (found)
            lines.items.erase(line);
        else if (value)
            lines.items.insert(line, format("{} = {}", key, toml_string(*value)));
    };
    set(name_of(Product::cuda), pin.cuda_text());
    for (const auto product : {Product::cudnn, Product::nccl, Product::gcc})
        set(name_of(product),
            pin.get(product) ? std::optional(pin.get(product)->str()) : std::nullopt);
    set(library_path_key,
        pin.library_path ? std::optional<std::string>(name_of(*pin.library_path)) : std::nullopt);
    return lines.text();
}

} // namespace cudaenv
