#pragma once

#include "rigbake/anim/pose.hpp"
#include "rigbake/retarget/pairs.hpp"

namespace rigbake {

/// A joint's turn in the world from the reference pose.
[[nodiscard]] Quat turn_from_rest(Pose& pose, const Character& character, int joint);

// What follows the body on each frame, once that is posed.

/// `rest`, changed by the factor that takes `other_rest` to `other_now`.
[[nodiscard]] Vec3 scaled_like(const Vec3& rest, const Vec3& other_rest, const Vec3& other_now);

/// `twists` has each joint's twist on the frame before, so that it can pass half a turn; it is updated.
void spread_twist(PoseEditor& pose, const Character& character, const std::vector<TwistJoint>& joints,
                  std::vector<double>& twists);

/// Copies each joint's change from its rest pose against its parent. `turn` takes the source's facing to the target's,
/// and `scale` its lengths.
void copy_others(const Character& source, const Clip& clip, const Character& target,
                 const std::vector<OtherPair>& pairs, const Quat& turn, double scale, PoseEditor& pose);

void apply_offsets(PoseEditor& pose, const Character& character, const std::vector<std::pair<int, Quat>>& offsets);

}  // namespace rigbake
