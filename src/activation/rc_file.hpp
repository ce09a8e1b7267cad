#pragma once

#include "activation/shells.hpp"

namespace cudaenv {

/// The start-up file in which a shell's hook belongs.
fs::path rc_file_of(Shell shell, const Environment& environment);

/// The line that loads the hook.
std::string hook_line(Shell shell);

// These return whether they changed the file. Removing restores it byte for byte.
bool add_hook_line(Shell shell, const fs::path& rc_file);
bool remove_hook_line(const fs::path& rc_file);

} // namespace cudaenv
