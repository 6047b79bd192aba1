#pragma once

#include "rigbake/maths/maths.hpp"

namespace rigbake {

/// From one bone to the next, about the unit vector `hinge`. About a body's left, a person's knee is positive.
[[nodiscard]] inline double signed_bend(const Vec3& before, const Vec3& after, const Vec3& hinge) {
    return arc_tangent(glm::dot(glm::cross(before, after), hinge), glm::dot(reject(before, hinge), after));
}

}  // namespace rigbake
