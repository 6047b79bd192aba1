#pragma once

#include "rigbake/layers/aim_target.hpp"

namespace rigbake {

/// A joint's world rotation times this is that of axes whose +Z pointed forward, and +Y up, in the rest pose.
[[nodiscard]] Quat face_axes(const Character& character, int joint);

/// Turns `head` to the target once the spine has turned. `animated` has its world rotation on each frame from before
/// the layer, whose roll it keeps. Returns the worst miss on the frames whose weight is 1.
double aim_head(const Aim& settings, const Character& character, const TargetPath& path,
                const std::vector<double>& weights, const std::vector<Quat>& animated, int head, int chest, Clip& clip);

}  // namespace rigbake
