// decode_text(). iconv is no option: it loads its converters at run time, which a static
// executable cannot do.

#include "base/text.hpp"

#include <bit>

namespace cudaenv {
namespace {

void append_utf8(std::string& text, char32_t code) {
    constexpr std::array<char32_t, 4> lead{0x00, 0xc0, 0xe0, 0xf0};
    std::size_t trailing = 0;
    for (const char32_t limit : {U'\x80', U'\x800', U'\x10000'})
        trailing += code >= limit ? 1 : 0;
    text += static_cast<char>(lead.at(trailing) | code >> (6 * trailing));
    while (trailing-- > 0)
        text += static_cast<char>(0x80 | ((code >> (6 * trailing)) & 0x3f));
}

std::string from_utf16(std::string_view bytes, bool big_endian) {
    const auto unit = [&](std::size_t at) {
        const auto high = static_cast<unsigned char>(bytes[at + (big_endian ? 0 : 1)]);
        const auto low = static_cast<unsigned char>(bytes[at + (big_endian ? 1 : 0)]);
        return static_cast<char32_t>(high << 8 | low);
    };
    std::string text;
    for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
        char32_t code = unit(at);
        if ((code & 0xfc00) == 0xd800 && at + 3 < bytes.size()) {
            at += 2;
            code = 0x10000 + ((code & 0x3ff) << 10) + (unit(at) & 0x3ff);
        }
        append_utf8(text, code);
    }
    return text;
}

bool is_utf8(std::string_view bytes) {
    int pending = 0;
    for (const char c : bytes) {
        const int ones = std::countl_one(static_cast<unsigned char>(c));
        if ((pending > 0) != (ones == 1) || ones > 4)
            return false;
        pending = pending > 0 ? pending - 1 : std::max(ones - 1, 0);
    }
    return pending == 0;
}

std::string to_utf8(std::string_view bytes) {
    const bool wide = bytes.size() >= 2 && bytes.size() % 2 == 0;
    if (bytes.starts_with("\xfe\xff") || (wide && bytes[0] == '\0' && bytes[1] != '\0'))
        return from_utf16(bytes, true);
    if (bytes.starts_with("\xff\xfe") || (wide && bytes[0] != '\0' && bytes[1] == '\0'))
        return from_utf16(bytes, false);
    if (is_utf8(bytes))
        return std::string(bytes);
    std::string text;
    for (const char c : bytes)
        append_utf8(text, static_cast<unsigned char>(c));
    return text;
}

} // namespace

std::string decode_text(std::string_view bytes) {
    constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
    std::string text = to_utf8(bytes);
    while (text.starts_with(byte_order_mark))
        text.erase(0, byte_order_mark.size());
    return text;
}

} // namespace cudaenv
