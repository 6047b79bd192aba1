#pragma once

#include <span>

#include "rigbake/anim/pose.hpp"
#include "rigbake/body/character.hpp"

namespace rigbake {

// An aim turns the spine, the neck and the head no further than a body can, or than the clip itself does.

/// How far a face turns from where its chest faces, and the head in all, with its roll.
constexpr double kGazeReach = 90 * kDegree;
constexpr double kHeadReach = 110 * kDegree;

/// A joint of the spine or the neck, or the head.
struct Vertebra {
    int joint = kNoJoint;
    Quat neutral = kNoRotation;  ///< Its local rotation in the reference pose.
};

[[nodiscard]] std::vector<Vertebra> vertebrae_of(const Character& character, const std::vector<int>& joints);

/// How far each may turn from its neutral pose, on the frame that `pose` has before the aim. Radians.
void read_ranges(const Pose& pose, std::span<const Vertebra> column, std::vector<double>& most);

/// Whether all of the joints together turn no further than one may.
[[nodiscard]] bool is_well_within(const Pose& pose, std::span<const Vertebra> column);

[[nodiscard]] bool is_beyond_range(const Pose& pose, std::span<const Vertebra> column, std::span<const double> most);

/// Each joint of the column, which runs upwards, passes what it turns beyond its range to those below it. The top one
/// stays turned as it is in the world, unless all are at their limits.
void share_excess(PoseEditor& pose, std::span<const Vertebra> column, std::span<const double> most);

/// A head's turn against the chest, in axes whose +Z is the face's at rest, cut back to a person's reach. The gaze
/// counts for more than the roll. `joints` is how many share the turn, and `animated` the clip's own.
[[nodiscard]] Quat within_reach(const Quat& turn, int joints, const Quat& animated);

}  // namespace rigbake
