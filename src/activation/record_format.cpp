// The record as text: items joined by ';', their fields by ',', other bytes escaped as %XX.

#include "activation/record.hpp"

#include "base/ranges.hpp"

namespace cudaenv {
namespace {

constexpr std::string_view record_variable = "CUDAENV_STATE";
constexpr std::string_view record_format = "1";

std::string escape_field(std::string_view field) {
    std::string text;
    for (const char c : field) {
        const auto byte = static_cast<unsigned char>(c);
        if (byte <= ' ' || byte >= 0x7f || contains("%;,'\"\\$`!", {&c, 1}))
            text += format("%{:02x}", byte);
        else
            text += c;
    }
    return text;
}

std::string unescape_field(std::string_view text) {
    std::string field;
    for (std::size_t i = 0; i < text.size(); ++i) {
        auto byte = static_cast<unsigned char>(text[i]);
        if (byte == '%' && i + 2 < text.size()) {
            std::from_chars(&text[i + 1], &text[i + 1] + 2, byte, 16);
            i += 2;
        }
        field += static_cast<char>(byte);
    }
    return field;
}

std::string item_text(const Strings& fields) {
    return ";" + join(map(fields, escape_field), ",");
}

std::string entry_text(const char* kind, const Record::Entry& entry) {
    return item_text({kind, entry.variable, entry.text, std::to_string(entry.own_copies),
                      std::to_string(entry.own_tail), entry.list_was_empty ? "e" : "u"});
}

/// Names go into shell code unquoted, so only real ones are taken.
bool is_variable_name(std::string_view name) {
    return !name.empty() && !is_digit(name.front()) &&
           lower(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") ==
               std::string::npos;
}

} // namespace

Record Record::of(const Environment& environment) {
    Record record;
    const auto items = split(environment.value(record_variable), ';');
    if (items.empty() || items.front() != record_format)
        return record;
    for (const auto& item : items) {
        const auto fields = map(split(item, ','), unescape_field);
        if (fields.size() == 4 && fields[0] == "h") {
            record.stamp = fields[1];
            record.announced = fields[2];
            record.by_conda = fields[3] == "conda";
        } else if (fields.size() < 3 || !is_variable_name(fields[1]) || fields[2].empty()) {
            continue;
        } else if (fields[0] == "s") {
            record.assignments.push_back(
                {fields[1], fields[2],
                 fields.size() > 3 ? std::optional(fields[3]) : std::nullopt});
        } else if (fields.size() == 6) {
            (fields[0] == "r" ? record.retired : record.entries)
                .push_back({fields[1], fields[2], parse_number<std::size_t>(fields[3]).value_or(0),
                            parse_number<std::size_t>(fields[4]).value_or(0), fields[5] == "e"});
        }
    }
    return record;
}

void Record::save(Environment& environment) const {
    if (!is_switched() && entries.empty() && retired.empty() && announced.empty())
        return environment.set(record_variable, std::nullopt);
    std::string text = std::string(record_format) +
                       item_text({"h", stamp, announced, by_conda ? "conda" : "shell"});
    for (const auto& [variable, ours, previous] : assignments)
        text += previous ? item_text({"s", variable, ours, *previous})
                         : item_text({"s", variable, ours});
    for (const auto& entry : entries)
        text += entry_text("p", entry);
    for (const auto& entry : retired)
        text += entry_text("r", entry);
    environment.set(record_variable, std::move(text));
}

} // namespace cudaenv
