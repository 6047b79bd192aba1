#pragma once

#include "rigbake/layers/aim/aim_target.hpp"

namespace rigbake {

/// The direction in the end's own axes that must point at the target, read from the clip before the layer changes it.
/// Unless the settings give one, a hand's is the one that the clip holds ahead, and any other joint's pointed ahead at
/// rest.
[[nodiscard]] Vec3 find_end_axis(const AimEnd& end, const Character& character, const BakedClip& baked,
                                 const std::vector<Stance>& stances);

/// The side whose hand is or carries the end, if there is another hand to grip it too; or kNoSide.
[[nodiscard]] int gripping_side(const Character& character, int end);

/// Points the end's `axis` at the target once the spine has turned. In a hand, it swings about the shoulders with the
/// arms, and the other hand keeps its grip; anywhere else the joint turns by itself.
void aim_end(const AimEnd& end, const Vec3& axis, const Character& character, const TargetPath& path,
             const std::vector<double>& weights, Clip& clip);

}  // namespace rigbake
