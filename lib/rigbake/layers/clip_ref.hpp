#pragma once

#include "rigbake/layers/context.hpp"

namespace rigbake {

/// A clip of the input or of another file.
struct ClipRef {
    std::optional<Path> file;
    std::string name;  ///< Empty for the file's only clip.
    std::string place;
};

struct ResolvedClip {
    const Skeleton& skeleton;
    const Clip& clip;
    const std::string& file;
};

/// Throws a UsageError that suggests the nearest clip.
[[nodiscard]] ResolvedClip resolve_clip(const ClipRef& reference, LayerContext& context);

}  // namespace rigbake
