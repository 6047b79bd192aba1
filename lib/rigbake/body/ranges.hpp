#pragma once

#include "rigbake/body/chain.hpp"

namespace rigbake {

/// A joint's turn from its neutral pose, split about one axis. Radians.
struct SwingTwist {
    double swing = 0;  ///< How far the axis is tipped.
    double twist = 0;  ///< About the axis, with a sign.
};

/// How far a joint may turn against its parent. The ranges are wider than most bodies': they stop only what none can
/// do.
struct JointRange {
    int joint = kNoJoint;
    Quat neutral = kNoRotation;  ///< Its local rotation in the reference pose.
    Vec3 axis = kUp;             ///< Along its bone, in its own axes.
    SwingTwist most;
};

/// No knee or elbow folds further than this.
constexpr double kTightestBend = 155 * kDegree;
/// No joint of the spine or the neck, nor the head, turns further than this against its parent.
constexpr double kMostVertebraTurn = 60 * kDegree;

/// One for each role that is no knee or elbow. An animal's legs have none, since their roles are not a person's.
[[nodiscard]] std::vector<JointRange> ranges_of(const Character& character);

[[nodiscard]] std::optional<JointRange> range_of(const Character& character, int joint);

/// The joint's local rotation in the reference pose.
[[nodiscard]] Quat neutral_rotation(const Character& character, int joint);

[[nodiscard]] SwingTwist swing_twist(const JointRange& range, const Quat& local);

/// The range, widened to take in a local rotation that the performance itself has.
[[nodiscard]] SwingTwist widened(const JointRange& range, const Quat& animated);

/// The local rotation nearest to `local` that is within `most`.
[[nodiscard]] Quat within(const JointRange& range, const SwingTwist& most, const Quat& local);

}  // namespace rigbake
