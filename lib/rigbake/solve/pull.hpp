#pragma once

#include <span>
#include <vector>

#include "rigbake/anim/pose.hpp"

namespace rigbake {

/// A limb's demand on the body: its first joint must come, or stay, within `radius` of `goal`. World space, metres.
struct Tether {
    int joint = kNoJoint;
    Vec3 goal{0};
    double radius = 0;
    bool holds = false;  ///< It keeps a place, such as a foot on the ground, and wins over those that pull.
};

/// A joint that may turn to help, by up to `limit` radians.
struct Yield {
    int joint = kNoJoint;
    double limit = 0;
};

/// Turns the `yields`, first to last, and moves `hips` (if it is a joint) until every tether is met or nothing more
/// helps. The body does not move when they are all met already.
void pull_body(PoseEditor& pose, std::span<const Tether> tethers, std::span<const Yield> yields, int hips);

}  // namespace rigbake
