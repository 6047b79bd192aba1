#pragma once

#include "rigbake/body/shape/shape_pose.hpp"

namespace rigbake {

using Triangle = std::array<Vec3, 3>;

/// A character's skin in `pose`. It skins every vertex, so it is for single frames.
[[nodiscard]] std::vector<Triangle> posed_triangles(const Character& character, ShapePose& pose);

/// The least distance from any of `points` to such a skin: negative inside it, and no more than `range` either way.
[[nodiscard]] double distance_to_skin(const std::vector<Triangle>& triangles, const std::vector<Vec3>& points,
                                      double range);

}  // namespace rigbake
