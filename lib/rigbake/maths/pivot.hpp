#pragma once

#include "rigbake/maths/maths.hpp"

namespace rigbake {

/// A joint's goal when it turns about a point outside itself. All in world space, metres.
struct PivotGoal {
    Vec3 position{0};             ///< Where the joint would be with no rotation.
    Vec3 pivot{0};                ///< The point that stays put.
    Quat rotation = kNoRotation;  ///< Applied on top of the joint's animated orientation.
};

/// Where the joint ends up.
[[nodiscard]] inline Vec3 resolve(const PivotGoal& goal) {
    return goal.pivot + goal.rotation * (goal.position - goal.pivot);
}

}  // namespace rigbake
