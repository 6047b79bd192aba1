#include "rigbake/analyse/flat_foot.hpp"

namespace rigbake {

bool stands_flat(const Character& character, const Side& side, const std::vector<const FootPose*>& standing,
                 const Vec3& up) {
    // The line from the ankle to the ball of a flat foot slopes down by about this, and at most by the next.
    constexpr double kFlatSlope = 27 * kDegree;
    constexpr double kSteepestFlat = 55 * kDegree;
    constexpr double kUprightLeg = 30 * kDegree;
    Vec3 leg(0);
    for (const FootPose* pose : standing) leg += pose->hip - pose->ankle;
    if (character.rig.quadruped || standing.empty() || angle_between(leg, kUp) > kUprightLeg) return false;
    const std::vector<int> children = children_of(character.skeleton, side.foot);
    const int tip = side.toes != kNoJoint ? side.toes : (children.empty() ? side.foot : children[0]);
    const Vec3 at_rest = character.rest[tip].position - character.rest[side.foot].position;
    if (glm::length(at_rest) < 0.02 * character.leg_length) return false;
    const Vec3 in_foot = glm::conjugate(orientation(character.rest[side.foot].basis)) * at_rest;
    const double slope = angle_between(in_foot, up) - kPi / 2;
    return slope < kSteepestFlat && std::abs(slope - kFlatSlope) < std::abs(-elevation_of(at_rest) - kFlatSlope);
}

}  // namespace rigbake
