#pragma once

// How the installer's jobs, results and receipts travel.

#include "base/json.hpp"
#include "store/installer.hpp"

namespace cudaenv {

CUDAENV_JSON(Component, name, version, url, sha256, md5, size)
CUDAENV_JSON(Plan, product, version, cuda, source, profile, with, components)
CUDAENV_JSON(Wish, product, version, cuda, oldest_gpu, source, profile, with, files, locked,
             platform, force)
CUDAENV_JSON(Job, task, wish, folder, ask_first)
CUDAENV_JSON(Damage, file, problem)
CUDAENV_JSON(JobResult, plan, home, changed, releases, damage, error, hint)
CUDAENV_JSON(Receipt, format, plan, mends)

} // namespace cudaenv
