#pragma once

#include "pin/scope.hpp"
#include "store/store.hpp"

namespace cudaenv {

/// Changes the pin at one site, and remembers the one before for `cudaenv use -`.
class PinWriter {
public:
    /// A pin of the shell scope is written to `environment`.
    PinWriter(PinSite site, const Store& store, Environment& environment)
        : site_(std::move(site)), store_(store), environment_(environment) {}

    /// The pin that is there, if it can be read.
    std::optional<Pin> current() const;

    /// What was there before the last change: a pin, or none.
    std::optional<Pin> previous() const;

    /// Writes a pin, or removes it. Returns the site, which may have become another file.
    PinSite write(const std::optional<Pin>& pin);

private:
    fs::path history_file() const;
    void remember(const std::optional<Pin>& pin);
    void write_files(const std::optional<Pin>& pin);

    PinSite site_;
    const Store& store_;
    Environment& environment_;
};

} // namespace cudaenv
