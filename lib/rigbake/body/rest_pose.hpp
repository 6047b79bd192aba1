#pragma once

#include <optional>

#include "rigbake/body/character.hpp"

namespace rigbake {

// The poses that a character's reference pose can come from. Each is a world transform for every joint.

/// The pose in which the largest skin was bound, in that skin's own space. Nothing when there is no skin.
[[nodiscard]] std::optional<std::vector<Affine>> bind_pose(const Skeleton& skeleton, const Model& model);

/// From the right thigh to the left one. With no legs, between the upper arms, which it must have.
[[nodiscard]] Vec3 across_body(const std::vector<Affine>& pose, const Rig& rig);

/// From the ankles to the thighs. With no legs, from the hips to the head, or else to the shoulders.
[[nodiscard]] Vec3 up_body(const std::vector<Affine>& pose, const Rig& rig);

/// Whether the left bone between two roles mirrors the right one. True if there is no such bone.
[[nodiscard]] bool bones_mirror(const std::vector<Affine>& pose, const Rig& rig, int Side::*from, int Side::*to,
                                double tolerance);

/// A bind pose's space is its mesh's, which may have other axes and another unit. This turns it upright by quarter
/// turns, and gives it the size of `posed`.
[[nodiscard]] std::vector<Affine> stand_like(std::vector<Affine> bind, const std::vector<Affine>& posed,
                                             const Rig& rig);

/// A bind pose's space may also be tilted by any angle. This puts it where `posed` has `anchor`, a joint that was
/// bound.
[[nodiscard]] std::vector<Affine> align_at(std::vector<Affine> bind, const std::vector<Affine>& posed, int anchor);

/// Whether left mirrors right, and the legs are within `lean` of upright.
[[nodiscard]] bool stands_evenly(const std::vector<Affine>& pose, const Rig& rig, double lean, double tolerance);

/// For each joint of `skeleton`, the first of `other` with the same name, whatever namespace each is in, or kNoJoint.
[[nodiscard]] std::vector<int> find_namesakes(const Skeleton& skeleton, const Skeleton& other);

/// The same for one joint, in `skeleton`.
[[nodiscard]] int find_namesake(const Skeleton& skeleton, const Joint& joint);

/// `skeleton` with its own bone lengths, and the world rotations of the joints of the same name in `other`.
[[nodiscard]] std::vector<Affine> borrow_pose(const Skeleton& skeleton, const Skeleton& other,
                                              const std::vector<Affine>& other_pose);

/// Whether the pose stands upright with its left mirroring its right, as T, A and arms-down poses do.
[[nodiscard]] bool is_neutral(const std::vector<Affine>& pose, const Rig& rig, double tolerance = 5 * kDegree);

/// One frame of the reference pose.
[[nodiscard]] Clip reference_clip(const Character& character);

}  // namespace rigbake
