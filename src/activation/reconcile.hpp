#pragma once

#include "activation/record.hpp"

namespace cudaenv {

/// Why a hook runs.
enum class Occasion {
    prompt,     ///< a prompt, a change of folder, or a cudaenv command
    conda,      ///< conda has activated an environment, or has finished leaving one
    conda_leave ///< conda is about to leave CONDA_PREFIX, and may then overwrite PATH
};
constexpr auto names(Occasion /*unused*/) {
    return std::array{"prompt", "conda", "conda-leave"};
}

struct Reconciled {
    Environment environment;
    Strings notices; ///< those not given before
};

/// Brings an environment into line with the pins that apply in `folder`. `shell_id` tells a new
/// shell, whose start-up files may have undone the switch, from the one that made it.
Reconciled reconcile(const Environment& environment, const fs::path& folder, Occasion occasion,
                     std::string_view shell_id);

} // namespace cudaenv
