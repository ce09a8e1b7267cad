#pragma once

#include "base/text.hpp"

namespace cudaenv::os {

enum class Stream { input, output, error };
enum class Colour { red = 31, green = 32, yellow = 33, cyan = 36 };

bool is_terminal(Stream stream);

void write(Stream stream, std::string_view text);

/// One line on standard error, with the program's name in front.
void notice(std::string_view message);

/// Whether there is a person to answer a question.
bool can_ask();

/// Asks a question to which an empty answer means yes. False where nobody can be asked.
bool confirm(std::string_view question);

/// The text in colour, if standard output is a terminal and NO_COLOR is not set.
std::string paint(Colour colour, std::string_view text);

} // namespace cudaenv::os
