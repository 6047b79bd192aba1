#pragma once

#include "rigbake/body/character.hpp"

namespace rigbake {

// Points and axes of a hand or a foot that mean the same on every rig.

/// The joints of the middle finger, or else of one beside it. None if the hand has no finger of two joints.
[[nodiscard]] std::vector<int> longest_finger(const Side& side);

/// Where that finger starts, or would. World, in the reference pose. The side must have an arm.
[[nodiscard]] Vec3 knuckle_point(const Character& character, int side);

/// The middle of a palm's skin, in the hand joint's space. The side must have an arm.
[[nodiscard]] Vec3 palm_point(const Character& character, int side);

/// In the joint's own axes. A hand's have +Z along its fingers and +Y out of its back. Any other joint's are the
/// character's left, up and forward in the reference pose.
[[nodiscard]] Quat end_axes(const Character& character, int joint);

}  // namespace rigbake
