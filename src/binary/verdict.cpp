#include "binary/verdict.hpp"

#include "base/ranges.hpp"

#include <algorithm>
#include <variant>

namespace cudaenv::binary {
namespace {

/// Of two obstacles, the one that the driver reports.
Obstacle graver(std::optional<Obstacle> known, Obstacle other) {
    using enum Obstacle;
    const auto gravity = [](Obstacle obstacle) {
        return rank_in({no_image, link_fails, ptx_too_new, jit_disabled}, obstacle);
    };
    return known && gravity(*known) > gravity(other) ? *known : other;
}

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
            return graver(*obstacle, Obstacle::link_fails);
    }
    return Image::Kind::ptx;
}

bool takes_ptx(const Container& container, const Loading& loading) {
    const auto choice = choose_image(container, loading);
    const auto* const kind = std::get_if<Image::Kind>(&choice);
    return kind != nullptr && *kind == Image::Kind::ptx;
}

const Image* newest_ptx_for(registry::Capability gpu, const Container& container) {
    const Image* newest = nullptr;
    for (const auto& image : container.images)
        if (image.kind == Image::Kind::ptx && image.suits(gpu) &&
            (newest == nullptr || newest->capability < image.capability))
            newest = &image;
    return newest;
}

} // namespace

bool CodeVerdict::is_worse_than(const CodeVerdict& other) const {
    const auto badness = [](Kind of) {
        return rank_in({Kind::unknown, Kind::native, Kind::jit, Kind::partial, Kind::fails}, of);
    };
    return badness(kind) > badness(other.kind);
}

void CodeVerdict::add(const CodeVerdict& other) {
    const bool both_have_kernels = kind != Kind::unknown && other.kind != Kind::unknown;
    if (both_have_kernels && (kind == Kind::fails) != (other.kind == Kind::fails))
        kind = Kind::partial;
    else if (other.is_worse_than(*this))
        kind = other.kind;
    if (other.obstacle)
        obstacle = graver(obstacle, *other.obstacle);
    native += other.native;
    jit += other.jit;
    unusable += other.unusable;
}

std::vector<PtxSource> ptx_to_compile(const Container& container, const Loading& loading) {
    if (!takes_ptx(container, loading))
        return {};
    if (const Image* const own = newest_ptx_for(loading.gpu, container))
        return {{container.extent, own->size}};
    std::vector<PtxSource> sources;
    for (const auto& source : container.sources)
        for (const auto& ptx : ptx_to_compile(source, loading))
            sources.push_back({ptx.container, ptx.ptx_size, true});
    return sources;
}

CodeVerdict judge(const GpuCode& code, const Loading& loading, bool dispatches) {
    CodeVerdict result;
    for (const auto& container : code.containers) {
        if (!container.has_kernels)
            continue;
        const auto choice = choose_image(container, loading);
        if (const auto* obstacle = std::get_if<Obstacle>(&choice)) {
            ++result.unusable;
            result.obstacle = graver(result.obstacle, *obstacle);
        } else {
            ++(std::get<Image::Kind>(choice) == Image::Kind::ptx ? result.jit : result.native);
        }
    }
    if (dispatches && result.native > 0)
        return {CodeVerdict::Kind::native, std::nullopt, result.native, result.jit,
                result.unusable};
    if (result.unusable > 0)
        result.kind =
            result.native + result.jit > 0 ? CodeVerdict::Kind::partial : CodeVerdict::Kind::fails;
    else if (result.native + result.jit > 0)
        result.kind = result.jit > 0 ? CodeVerdict::Kind::jit : CodeVerdict::Kind::native;
    return result;
}

} // namespace cudaenv::binary
