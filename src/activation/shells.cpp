#include "activation/shells.hpp"

#include "base/embedded.hpp"
#include "os/system.hpp"

namespace cudaenv {

Shell parse_shell(std::string_view text) {
    const std::string name = fs::path(text).filename();
    if (name == "dash" || name == "ksh" || name == "posix")
        return Shell::sh;
    return name == "csh" ? Shell::tcsh : parse_choice<Shell, UsageError>(name, "the shell");
}

std::string quote(Shell shell, std::string_view text) {
    if (shell == Shell::fish)
        return format("'{}'", replace_all(replace_all(text, "\\", "\\\\"), "'", "\\'"));
    auto word = replace_all(text, "'", R"('\'')");
    if (shell == Shell::tcsh)
        word = replace_all(replace_all(word, "!", R"('\!')"), "\n", "\\\n");
    return format("'{}'", word);
}

Difference difference(const Environment& from, const Environment& to) {
    Difference changes;
    if (from == to)
        return changes;
    for (const auto& [name, value] : from.variables())
        if (!to.variables().contains(name))
            changes[name] = std::nullopt;
    for (const auto& [name, value] : to.variables())
        if (from.get(name) != value)
            changes[name] = value;
    return changes;
}

std::string render(Shell shell, const Difference& changes) {
    std::string code;
    for (const auto& [name, value] : changes) {
        const auto word = quote(shell, value.value_or(""));
        if (shell == Shell::fish)
            code += value ? format("set -gx {} {};\n", name, word)
                          : format("set -eg {}; true;\n", name);
        else if (shell == Shell::tcsh)
            code += value ? format("setenv {} {};\n", name, word) : format("unsetenv {};\n", name);
        else
            code += value ? format("export {}={};\n", name, word) : format("unset {};\n", name);
    }
    return code;
}

std::string fill_script(Shell shell, std::string_view name) {
    std::string script;
    std::string_view rest = embedded(name);
    // In one pass, so that a path which itself holds a marker stays as it is.
    for (auto at = rest.find('@'); at != std::string_view::npos; at = rest.find('@')) {
        script += rest.substr(0, at);
        rest.remove_prefix(at);
        std::size_t length = 1;
        if (starts_with_any(rest, {"@CUDAENV@", "@PREFIX@"})) {
            length = rest.find('@', 1) + 1;
            script += quote(
                shell,
                (rest[1] == 'C' ? os::this_executable() : os::installation_prefix()).native());
        } else {
            script += '@';
        }
        rest.remove_prefix(length);
    }
    return script.append(rest);
}

std::string hook_script(Shell shell) {
    auto own = fill_script(shell, format("shell/init.{}", shell));
    if (has_completions(shell))
        own += embedded(format("shell/complete.{}", shell));
    if (shell == Shell::fish || shell == Shell::tcsh)
        return own;
    return format("_cudaenv_shell={}\n{}{}", shell, fill_script(shell, "shell/common.sh"), own);
}

} // namespace cudaenv
