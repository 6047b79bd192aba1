#pragma once

#include "rigbake/layers/effector/effector.hpp"

namespace rigbake {

/// Where a limb's end should be on one frame, and how hard it tries. World space.
struct LimbGoal {
    Vec3 position{0};
    Quat rotation = kNoRotation;
    double engaged = 0;  ///< The most `reach_translation` times `weight` of the effectors on it.
    double pull = 0;
    double resist = 0;
    double stretch = 0;
};

/// The side whose foot `joint` is, or -1.
[[nodiscard]] int foot_side(const Rig& rig, int joint);

/// Throws a UsageError for a pivot that names no joint, or a part of the foot on what is no foot.
void check_pivots(const Effector& effector, const Character& character, int joint);

/// Moves each frame's goal by one effector. The goals start as the joint's animated pose.
void apply_to_goals(const Effector& effector, const Character& character, const BakedClip& baked, int joint,
                    std::vector<LimbGoal>& goals);

}  // namespace rigbake
