#pragma once

#include "rigbake/anim/pose.hpp"
#include "rigbake/layers/aim/aim.hpp"

namespace rigbake {

/// Authored aim poses, as each joint's local turn from the pose at yaw 0 and pitch 0.
struct PoseSet {
    std::vector<Vec2> angles;              ///< Yaw and pitch of each pose.
    std::vector<int> joints;               ///< Those of the upper body that some pose turns.
    std::vector<std::vector<Quat>> turns;  ///< By pose, then joint.
};

/// The poses apply to `tops` and all that hangs from them, but not to `held` joints and theirs. With no pose at 0, 0,
/// the first frame of `clip` stands there. Throws a UsageError for a missing clip or a time past its end.
[[nodiscard]] PoseSet load_poses(const std::vector<AimPose>& poses, LayerContext& context, const Clip& clip,
                                 const std::vector<int>& tops, const std::vector<int>& held);

/// Weights that sum to one, and give a pose all the weight at its own angles: Johansen's gradient bands.
[[nodiscard]] std::vector<double> pose_weights(const std::vector<Vec2>& angles, const Vec2& at);

/// Of `shoulders` and the hands, the joint whose turn in the poses best matches the angles that they are placed at.
[[nodiscard]] int find_aiming_joint(const Character& character, const Clip& clip, const PoseSet& set, int shoulders);

void add_poses(PoseEditor& pose, const PoseSet& set, const Vec2& at, double weight);

}  // namespace rigbake
