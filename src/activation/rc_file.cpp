#include "activation/rc_file.hpp"

#include "os/file.hpp"
#include "os/folders.hpp"
#include "os/system.hpp"

namespace cudaenv {
namespace {

constexpr std::string_view rc_marker = "# added by cudaenv init --install\n";

std::string read_rc(const fs::path& file) {
    return os::is_present(file) ? os::read_file(file, 16 << 20) : "";
}

/// Our block is a blank line, the marker, the hook line and a final newline.
std::string without_hook(std::string text) {
    const auto at = text.find(format("\n{}", rc_marker));
    if (at == std::string::npos)
        return text;
    const auto line = at + 1 + rc_marker.size();
    const auto end = std::min(text.find('\n', line), text.size() - 1) + 1;
    const auto stop =
        contains(std::string_view(text).substr(line, end - line), " init ") ? end : line;
    const bool would_join_lines = at > 0 && text[at - 1] != '\n' && stop < text.size();
    return text.replace(at, stop - at, would_join_lines ? "\n" : "");
}

} // namespace

fs::path rc_file_of(Shell shell, const Environment& environment) {
    const fs::path home = environment.value("HOME");
    if (home.empty())
        throw Error("HOME is not set, so there is no start-up file to edit");
    const auto folder = [&](std::string_view variable, const fs::path& usual) {
        return environment.value(variable).empty() ? usual : fs::path(environment.value(variable));
    };
    switch (shell) {
    case Shell::bash:
        return home / ".bashrc";
    case Shell::zsh:
        return folder("ZDOTDIR", home) / ".zshrc";
    case Shell::fish:
        return folder("XDG_CONFIG_HOME", home / ".config") / "fish/config.fish";
    case Shell::tcsh: // a new .tcshrc would hide an existing .cshrc
        return home / (os::is_present(home / ".cshrc") && !os::is_present(home / ".tcshrc")
                           ? ".cshrc"
                           : ".tcshrc");
    case Shell::sh:
        break;
    }
    return home / ".profile";
}

std::string hook_line(Shell shell) {
    const auto path = os::this_executable().native();
    const auto program = shell_word(path) == path ? path : quote(shell, path);
    if (shell == Shell::fish)
        return format("{} init fish | source", program);
    return shell == Shell::tcsh ? format("{} init tcsh | source /dev/stdin", program)
                                : format("eval \"$({} init {})\"", program, shell);
}

bool add_hook_line(Shell shell, const fs::path& rc_file) {
    const auto old = read_rc(rc_file);
    const auto theirs = without_hook(old);
    for (const auto& line : split(theirs, '\n'))
        if (!trim(line).starts_with('#') && contains(line, "cudaenv init"))
            return false;
    if (contains(old, hook_line(shell)) && contains(old, rc_marker))
        return false;
    os::write_file(rc_file, format("{}\n{}{}\n", theirs, rc_marker, hook_line(shell)));
    return true;
}

bool remove_hook_line(const fs::path& rc_file) {
    const auto old = read_rc(rc_file);
    const auto text = without_hook(old);
    if (text != old)
        os::write_file(rc_file, text);
    return text != old;
}

} // namespace cudaenv
