#pragma once

#include <functional>

#include "rigbake/body/character.hpp"

namespace rigbake {

/// A point of skin, in the space of the joint that has most of its weight.
struct OuterPoint {
    int joint = kNoJoint;
    Vec3 local{0};
};

/// The points that can be the lowest of the skin on the joints that `counts`: for each joint, its outermost vertex
/// towards each face, edge and corner of a cube.
[[nodiscard]] std::vector<OuterPoint> outer_points(const Character& character, const std::function<bool(int)>& counts);

}  // namespace rigbake
