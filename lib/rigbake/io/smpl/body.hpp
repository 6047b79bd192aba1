#pragma once

#include "rigbake/anim/clip.hpp"

namespace rigbake::smpl {

/// Every model of the family starts with the same joints, from the pelvis to the wrists.
constexpr int kBodyJoints = 22;
constexpr int kSmplJoints = 24;  ///< With one more in each hand.
constexpr int kHandJoints = 15;  ///< SMPL-H has these for each hand,
constexpr int kFaceJoints = 3;   ///< and SMPL-X a jaw and two eyes before them.
constexpr int kSmplHJoints = kBodyJoints + 2 * kHandJoints;
constexpr int kSmplXJoints = kSmplHJoints + kFaceJoints;

/// An adult of ordinary proportions with one of those counts of joints, in the model's order and under its names. It
/// stands on y = 0 in the model's zero pose: arms out, facing +Z, and no joint turned.
[[nodiscard]] Skeleton make_body(int joints);

/// Gives `skeleton`, a body, the lengths of the one whose joints are at `positions`, and `clip` its motion. Positions
/// are in metres, frame by frame.
void fit_positions(const std::vector<Vec3>& positions, Skeleton& skeleton, Clip& clip);

}  // namespace rigbake::smpl
