#pragma once

#include "activation/change.hpp"

namespace cudaenv {

// A change as a modulefile: Lua for Lmod, Tcl for Environment Modules.
std::string lua_modulefile(std::string_view description, const Change& change);
std::string tcl_modulefile(std::string_view description, const Change& change);

/// Whether one of the above wrote this text, so that it may be replaced.
bool is_our_modulefile(std::string_view text);

} // namespace cudaenv
