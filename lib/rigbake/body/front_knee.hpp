#pragma once

#include "rigbake/body/character.hpp"

namespace rigbake {

// The joints at which a leg folds, and which way. The first of a front leg is an elbow, which bends backwards, or a
// wrist, which bends forwards as a horse's knee does.

/// A joint that is bent less than this at rest has no side of its own.
constexpr double kLeastRestFold = 14 * kDegree;

/// The top of a leg, each joint at which it folds, and its foot.
[[nodiscard]] std::vector<int> folding_joints(const Character& character, const Side& side, bool front);

/// Whether the reference pose shows the first fold of a front leg to be a wrist.
[[nodiscard]] bool has_forward_knee(const Character& character, const Side& side);

/// Where that fold is nearly straight, and the file's clips bend it the other way than `has_forward_knee` says, bends
/// it a little their way in the reference pose. `file_joints` has each joint's index in the file, or is empty if they
/// are in the file's order.
void bend_front_knees_as_clips_do(const CharacterSource& source, const std::vector<int>& file_joints,
                                  Character& character);

}  // namespace rigbake
