#pragma once

#include "rigbake/body/character.hpp"

namespace rigbake {

// What is attached to what in the reference pose, by the skin. Parents are returned one a joint.

/// Whether the roles make a body in this hierarchy: legs and head that move skin, and all under hips that lie between
/// the thighs.
[[nodiscard]] bool is_whole_body(const Character& character);

/// For a whole body: parents that hang skinned bones which the body would leave behind, such as a prop under the root,
/// from the part that they touch. Empty when there are none.
[[nodiscard]] std::vector<int> attach_strays(const Character& character);

/// Hangs each foot, hand or paw that is an IK control from the last bone of its limb. `parents` may be empty, for the
/// file's own, and stays so if none is detached.
void attach_limb_ends(const Character& character, std::vector<int>& parents);

/// A shoe or a glove may be skinned to the control that a foot or a hand follows. This hangs it from that foot or hand.
void attach_skinned_controls(const Character& character, std::vector<int>& parents);

/// Where several toes hang side by side from a shin, one has the role of the foot. This hangs the others from it.
void attach_loose_toes(const Character& character, std::vector<int>& parents);

/// A head may hang beside the bone that ends at it, as the control of an IK neck does. This hangs it from that bone,
/// and makes that the neck unless `neck_is_given`.
void attach_loose_head(Character& character, bool neck_is_given, std::vector<int>& parents);

/// A tree may start at the chest and run down the back to the legs. This hangs it from the pelvis instead, and makes
/// that the hips.
void hang_from_pelvis(Character& character, std::vector<int>& parents);

/// The same for hips that a config names, where they hang from the spine, the neck or the head.
void hang_from_given_hips(const Character& character, std::vector<int>& parents);

/// For each joint, whether it goes where the body goes.
[[nodiscard]] std::vector<bool> carried_by_body(const Character& character);

/// For each joint, whether it has a role or carries one that has.
[[nodiscard]] std::vector<bool> body_joints(const Character& character);

}  // namespace rigbake
