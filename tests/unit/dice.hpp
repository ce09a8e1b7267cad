#pragma once

#include "base/text.hpp"

#include <random>

namespace cudaenv {

/// Seeded choices for property tests.
class Dice {
public:
    explicit Dice(unsigned seed) : engine_(seed) {}

    unsigned below(std::size_t limit) { return static_cast<unsigned>(engine_() % limit); }
    std::string pick(const Strings& choices) { return choices.at(below(choices.size())); }

    /// Up to `most` of the pieces, one after another.
    std::string string_of(const Strings& pieces, std::size_t most) {
        std::string text;
        for (auto count = below(most + 1); count > 0; --count)
            text += pick(pieces);
        return text;
    }

private:
    std::mt19937 engine_;
};

} // namespace cudaenv
