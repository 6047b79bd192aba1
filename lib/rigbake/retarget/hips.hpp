#pragma once

#include "rigbake/anim/poses.hpp"
#include "rigbake/retarget/transfer.hpp"

namespace rigbake {

/// Puts a humanoid's hips where the source's are, for its legs. `posed` has the same frames as `from`, of the clip that
/// `to` edits.
void place_hips(const Transfer& transfer, const PoseBlock& from, const PoseBlock& posed, PoseEditor& to);

/// Legs that are mere stubs lift their body by stretching, or by leaving their feet behind. Scaled by the legs that
/// would be a leap, so a foot's height above the floor is then scaled by the two bodies' heights.
[[nodiscard]] std::optional<double> lift_scale_of(const Character& source, const Character& target);

/// Lowers the body until its lower foot is no higher than the source's, times `lift_scale`.
void hold_down(const Transfer& transfer, double lift_scale, Pose& from, PoseEditor& to);

}  // namespace rigbake
