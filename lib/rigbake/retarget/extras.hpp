#pragma once

#include "rigbake/anim/pose.hpp"
#include "rigbake/retarget/transfer.hpp"

namespace rigbake {

/// A joint's turn in the world from the reference pose.
[[nodiscard]] Quat turn_from_rest(Pose& pose, const Character& character, int joint);

// What follows the body, once that is posed.

/// `rest`, changed by the factor that takes `other_rest` to `other_now`.
[[nodiscard]] Vec3 scaled_like(const Vec3& rest, const Vec3& other_rest, const Vec3& other_now);

/// Turns the twist joints of a posed clip. Twist is followed from frame to frame, so it may pass half a turn.
void spread_twist(const Character& character, Clip& clip);

/// Copies each joint's change from its rest pose, in its parent's anatomical axes.
void copy_others(const Transfer& transfer, const Clip& clip, const std::vector<OtherPair>& pairs, Clip& result);

/// A root that has skin on it goes along under a body that leaves it, and stays on the ground.
void keep_skinned_root_near(const Character& character, Clip& clip);

void apply_offsets(PoseEditor& pose, const Character& character, const std::vector<std::pair<int, Quat>>& offsets);

}  // namespace rigbake
