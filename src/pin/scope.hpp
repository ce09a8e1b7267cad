#pragma once

#include "pin/pin.hpp"

namespace cudaenv {

/// Where a pin holds, strongest first.
enum class Scope { shell, directory, conda, global };
constexpr auto names(Scope /*unused*/) {
    return std::array{"shell", "directory", "conda", "global"};
}

/// A place that holds a pin, or could.
struct PinSite {
    Scope scope = Scope::shell;
    fs::path file; ///< empty for the shell

    static PinSite in_folder(const fs::path& folder);
    static PinSite in_conda(const fs::path& prefix);
    static PinSite global(const fs::path& root);

    bool holds_pin(const Environment& environment) const;
    Pin read(const Environment& environment) const;

    /// The file or variable, for "set by ...".
    std::string describe() const;

    /// The flags that make `cudaenv use` write here.
    std::string use_flags() const;
    bool operator==(const PinSite&) const = default;
};

/// The pins that apply in a folder, strongest first.
std::vector<PinSite> find_pins(const Environment& environment, const fs::path& folder,
                               const fs::path& root);

/// Puts a pin into the variables of the shell scope, or takes it out.
void set_shell_pin(Environment& environment, const std::optional<Pin>& pin);

} // namespace cudaenv
