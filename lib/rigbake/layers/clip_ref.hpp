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

/// Which of a file's `clips` is meant. It throws in the same way.
[[nodiscard]] int find_clip(const ClipRef& reference, const std::vector<Clip>& clips, const std::string& file);

/// A node that a layer watches or follows.
struct ResolvedNode {
    int joint = kNoJoint;
    const Character* character = nullptr;  ///< Whose it is, if it was named by its role.
};

/// By role or by name, in the file that `clip` is from.
[[nodiscard]] ResolvedNode resolve_node_in(const ClipRef& clip, const JointRef& node, LayerContext& context);

/// A joint in the world at any time. Past its end a clip holds its last pose.
[[nodiscard]] Affine world_at_time(const Skeleton& skeleton, const Clip& clip, int joint, double seconds);

}  // namespace rigbake
