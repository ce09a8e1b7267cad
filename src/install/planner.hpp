#pragma once

#include "install/context.hpp"

namespace cudaenv {

/// Settles a wish into a plan. With no source chosen, an unreachable NVIDIA gives way to conda.
Plan make_plan(const Wish& wish, const InstallContext& context);

/// The components of a profile, those named in `with`, and whatever these need.
Strings wanted_components(Profile profile, const Strings& with, const Registry& registry);

/// The components that `--with` names, in the registry's spelling.
Strings canonical_components(const Strings& with, const Registry& registry);

/// The registry's releases and those in NVIDIA's index, oldest first.
std::vector<Version> known_releases(const InstallContext& context);

// One for each way of getting a package.
Plan plan_redist(const Wish& wish, const InstallContext& context);
Plan plan_runfile(const Wish& wish, const InstallContext& context);
Plan plan_library(const Wish& wish, const InstallContext& context);
Plan plan_local_files(const Wish& wish, const Registry& registry);
Plan plan_conda(const Wish& wish, const InstallContext& context);

/// A plan without components yet.
Plan blank_plan(const Wish& wish, Source source, const Version& version);

} // namespace cudaenv
