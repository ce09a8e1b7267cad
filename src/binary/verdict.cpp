#include "binary/verdict.hpp"

#include <algorithm>
#include <variant>

namespace cudaenv {
namespace {

/// The kind of image that the driver would take, or why it can take none.
std::variant<Image::Kind, Obstacle> choose_image(const Container& container,
                                                 const Loading& loading) {
    std::variant<Image::Kind, Obstacle> choice = Obstacle::no_image;
    for (const auto& image : container.images) {
        if (!image.suits(loading.gpu))
            continue;
        if (image.kind == Image::Kind::machine_code) {
            if (!loading.force_jit)
                return image.kind;
        } else if (loading.disable_jit) {
            choice = Obstacle::jit_disabled;
        } else if (!loading.newest_ptx || image.ptx_version <= *loading.newest_ptx) {
            choice = image.kind;
        } else if (std::holds_alternative<Obstacle>(choice)) {
            choice = Obstacle::ptx_too_new;
        }
    }
    if (container.sources.empty() || std::holds_alternative<Image::Kind>(choice))
        return choice;
    for (const auto& source : container.sources) {
        const auto taken = choose_image(source, loading);
        if (const auto* obstacle = std::get_if<Obstacle>(&taken))
            return std::max(*obstacle, Obstacle::link_fails);
    }
    return Image::Kind::ptx;
}

} // namespace

Judgement judge(const GpuCode& code, const Loading& loading, bool dispatches) {
    Judgement result;
    for (const auto& container : code.containers) {
        if (!container.has_kernels)
            continue;
        const auto choice = choose_image(container, loading);
        if (const auto* obstacle = std::get_if<Obstacle>(&choice)) {
            ++result.unusable;
            result.obstacle = std::max(result.obstacle.value_or(*obstacle), *obstacle);
        } else {
            ++(std::get<Image::Kind>(choice) == Image::Kind::ptx ? result.jit : result.native);
        }
    }
    if (dispatches && result.native > 0)
        return {Fate::native, std::nullopt, result.native, result.jit, result.unusable};
    if (result.unusable > 0)
        result.fate = result.native + result.jit > 0 ? Fate::partial : Fate::fails;
    else if (result.native + result.jit > 0)
        result.fate = result.jit > 0 ? Fate::jit : Fate::native;
    return result;
}

} // namespace cudaenv
