#pragma once

#include "rigbake/body/shape/shape_pose.hpp"

namespace rigbake {

/// The least distance from any of `points` to the triangles of a character's skin in `pose`: negative inside it, and
/// no more than `range` either way. It skins every vertex, so it is for single frames.
[[nodiscard]] double distance_to_skin(const Character& character, ShapePose& pose, const std::vector<Vec3>& points,
                                      double range);

}  // namespace rigbake
