#pragma once

#include "rigbake/body/limb.hpp"
#include "rigbake/solve/problem.hpp"

namespace rigbake {

// A limb alone reaches a goal in closed form. That is exact, and is where the solve starts from when the goal is far.

/// Where a limb's end should be on one frame. World space, metres.
struct Goal {
    Vec3 position{0};
    Quat rotation = kNoRotation;
    Quat toes = kNoRotation;  ///< The toes' rotation, if the limb names them.
    double hold = 1;          ///< 1 keeps the end at the goal when the body moves; 0 lets it go along.
    double pull = 0;          ///< The share of the limb's shortfall that the body makes up.
    double resist = 0;        ///< How far the limb keeps its animated bend rather than straighten.
    double stretch = 0;       ///< The share by which its bones may lengthen.
    double extension = 0;     ///< From root to end as animated. The limb may always extend this far.
    double carried = 0;       ///< How far the end turns with the bone above it, and not to `rotation`.
    Vec3 pole{0};             ///< The point that the knee or elbow turns towards,
    double pole_share = 0;    ///< by this much of the way.
};

struct LimbGoals {
    Limb limb;
    std::vector<Goal> goals;  ///< One for each frame of a run.
    int toes = kNoJoint;      ///< Otherwise they go with the foot.
    bool obeyed = false;      ///< The rotations are the user's, and may take the end past its range.
};

/// Goals that leave a limb as it is animated on `frames`, to be changed from there.
[[nodiscard]] LimbGoals animated_goals(const Skeleton& skeleton, const Clip& clip, const Limb& limb, Run frames,
                                       int toes = kNoJoint);

/// Bends the limb to its goals, easing into full extension. A frame whose goal is its pose is not touched.
void reach_goals(const Character& character, Clip& clip, Run frames, const LimbGoals& limb);

/// The farthest that the limb's end is from a goal that it holds.
[[nodiscard]] Miss miss_of(const Skeleton& skeleton, const Clip& clip, Run frames, const LimbGoals& limb);

}  // namespace rigbake
