#include "os/terminal.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>

namespace cudaenv::os {

bool is_terminal(Stream stream) {
    return ::isatty(static_cast<int>(stream)) == 1;
}

void write(Stream stream, std::string_view text) {
    if (text.empty())
        return;
    std::FILE* const file = stream == Stream::output ? stdout : stderr;
    const bool written =
        std::fwrite(text.data(), 1, text.size(), file) == text.size() && std::fflush(file) == 0;
    if (!written && stream == Stream::output)
        throw Error("cannot write to standard output");
}

void notice(std::string_view message) {
    write(Stream::error, format("cudaenv: {}\n", message));
}

bool can_ask() {
    return is_terminal(Stream::input) && is_terminal(Stream::error);
}

bool confirm(std::string_view question) {
    if (!can_ask())
        return false;
    write(Stream::error, format("{} [Y/n] ", question));
    std::array<char, 256> line{};
    if (std::fgets(line.data(), line.size(), stdin) == nullptr)
        return false;
    const auto answer = lower(trim(line.data()));
    return answer.empty() || answer == "y" || answer == "yes";
}

std::string paint(Colour colour, std::string_view text) {
    const char* const no_color = std::getenv("NO_COLOR");
    if ((no_color != nullptr && *no_color != '\0') || !is_terminal(Stream::output))
        return std::string(text);
    return format("\x1b[{}m{}\x1b[0m", static_cast<int>(colour), text);
}

} // namespace cudaenv::os
