#pragma once

#include "rigbake/retarget/outer_points.hpp"
#include "rigbake/retarget/transfer.hpp"

namespace rigbake {

/// A neck or a tail, with the points of its skin that can be the lowest.
struct Overhang {
    int base = kNoJoint;
    Vec3 outwards{0};  ///< Level, in the reference pose.
    std::vector<OuterPoint> points;
};

[[nodiscard]] Overhang make_overhang(const Character& character, const std::vector<int>& chain, const Vec3& outwards);

/// A longer tail, or a larger head on shorter legs, is raised at its base until it is `clearance` above the ground, in
/// metres, or else stands out level.
void lift_off_ground(const Transfer& transfer, const Overhang& overhang, double clearance, double weight,
                     PoseEditor& pose);

/// One tail is modelled straight out and lowered by its clips; another is modelled hanging, and the same change would
/// curl it into the belly. This takes back most of the change that the target's tail was already built with.
void spare_tail(const Transfer& transfer, const Overhang& skin, PoseEditor& pose);

}  // namespace rigbake
