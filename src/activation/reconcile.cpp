#include "activation/reconcile.hpp"

#include "base/ranges.hpp"
#include "os/folders.hpp"
#include "os/process.hpp"
#include "pin/lock_file.hpp"

namespace cudaenv {
namespace {

/// Changes whenever the outcome of a switch could, so that an idle prompt only has to compare it.
std::string stamp_of(const std::vector<PinSite>& sites, const Store& store,
                     const Environment& environment, std::string_view shell_id) {
    std::string inputs = std::string(shell_id) + store.change_stamp();
    for (const auto& site : sites)
        inputs +=
            site.file.native() + os::change_stamp(site.file) + os::change_stamp(lock_path(site));
    for (const auto* variable : {"CUDAENV_VERSION", "CUDAENV_CUDNN", "CUDAENV_NCCL", "CUDAENV_GCC",
                                 "CUDAENV_LIBRARY_PATH", "CONDA_PREFIX", "VIRTUAL_ENV"})
        inputs += environment.value(variable) + '\n';
    // Which gcc comes first depends on PATH; a module or a toolset that changes it says so here.
    if (const auto gcc = os::find_program("gcc", environment))
        inputs += gcc->native();
    return fingerprint(inputs + python_stamp(environment, project_folder(sites.front())));
}

std::optional<std::string> hidden_conda_pin(const std::vector<PinSite>& sites,
                                            const Environment& environment) {
    const auto* conda = first_with(sites, Scope::conda, &PinSite::scope);
    if (conda == nullptr || sites.front().scope != Scope::directory)
        return std::nullopt;
    const Pin winner = sites.front().read(environment);
    const Pin hidden = conda->read(environment);
    if (winner == hidden)
        return std::nullopt;
    return format("{} ({}) hides the conda environment's pin ({})", sites.front().file,
                  winner.cuda_text(), hidden.cuda_text());
}

Strings switch_to(const std::vector<PinSite>& sites, const Store& store, Environment& environment,
                  Record& record) {
    Strings notices;
    try {
        const auto [choice, notice] =
            apply_lock({sites.front().read(environment), sites.front()}, store);
        if (notice)
            notices.push_back(*notice);
        if (!choice.pin.is_system()) {
            const auto selection = select(choice, store, environment);
            record.apply(change_for(selection, environment), environment);
            append(notices, selection.notices);
        }
        if (const auto hidden = hidden_conda_pin(sites, environment))
            notices.push_back(*hidden);
    } catch (const Error& error) {
        notices.push_back(error.describe());
    }
    return notices;
}

/// Updates the environment and the record; returns the notices if it had to switch anew.
std::optional<Strings> follow_pins(Environment& environment, Record& record, const fs::path& folder,
                                   Occasion occasion, std::string_view shell_id) {
    const Store store(environment);
    auto sites = find_pins(environment, folder, store.settings().root);
    // With no prompt hook to end it, a switch that conda began must end with conda's pin.
    record.by_conda = occasion == Occasion::conda && (record.by_conda || !record.is_switched());
    if (record.by_conda && !has(sites, Scope::conda, &PinSite::scope))
        sites.clear();
    const auto stamp = sites.empty() ? "" : stamp_of(sites, store, environment, shell_id);
    const bool still_there =
        !record.is_switched() || os::is_folder(record.assignments.front().ours);
    if (std::exchange(record.stamp, stamp) == stamp && !stamp.empty() && still_there) {
        record.repair(environment);
        return std::nullopt;
    }
    record.undo(environment);
    return sites.empty() ? Strings{} : switch_to(sites, store, environment, record);
}

} // namespace

Reconciled reconcile(const Environment& environment, const fs::path& folder, Occasion occasion,
                     std::string_view shell_id) {
    Reconciled result{environment};
    Record record = Record::of(environment);
    if (occasion == Occasion::conda_leave) {
        // Only a switch that conda began is undone here; for any other a hook is yet to come.
        if (record.by_conda) {
            record.undo(result.environment);
            record.stamp.clear();
            record.save(result.environment);
        }
        return result;
    }
    const Record before = record;
    std::optional<Strings> notices;
    try {
        notices = follow_pins(result.environment, record, folder, occasion, shell_id);
    } catch (const Error& error) {
        record.undo(result.environment);
        record.stamp.clear();
        notices = {error.describe()};
    }
    if (notices) {
        const auto announced = notices->empty() ? "" : fingerprint(join(*notices, "\n"));
        if (std::exchange(record.announced, announced) != announced)
            result.notices = *notices;
    }
    // A virtualenv's `deactivate` restores the PATH that it saw, with our entries of that time.
    if (environment.value("VIRTUAL_ENV").empty())
        record.retired.clear();
    if (record != before)
        record.save(result.environment);
    return result;
}

} // namespace cudaenv
