#pragma once

#include "rigbake/body/limb.hpp"
#include "rigbake/solve/pull.hpp"

namespace rigbake {

/// Where a limb's end should be on one frame, and how hard it tries. World space, metres.
struct Goal {
    Vec3 position{0};
    Quat rotation = kNoRotation;
    Quat toes = kNoRotation;  ///< The toes' rotation, if the limb names them.
    double hold = 1;          ///< 1 keeps the end at the goal when the body moves; 0 lets it go along.
    double pull = 0;          ///< The share of the limb's shortfall that the body makes up.
    double resist = 0;        ///< How far the limb keeps its animated bend rather than straighten.
    double stretch = 0;       ///< The share by which its bones may lengthen.
    double swivel = 0;        ///< Radians that the knee or elbow then swings about the line from root to end.
};

struct LimbGoals {
    Limb limb;
    std::vector<Goal> goals;  ///< One for each frame of the solve.
    int toes = kNoJoint;      ///< Otherwise they go with the foot.
};

/// Goals that leave a limb as it is animated on `frames`, to be changed from there.
[[nodiscard]] LimbGoals animated_goals(const Skeleton& skeleton, const Clip& clip, const Limb& limb, Run frames,
                                       int toes = kNoJoint);

struct BodySolve {
    Run frames;
    bool loops = false;  ///< The last of the frames repeats the first.
    std::vector<LimbGoals> limbs;
    int body = kNoJoint;           ///< The joint that moves the whole body; with none, it stays.
    std::vector<Vec3> body_shift;  ///< World metres that it moves first, one a frame; or none.
    std::vector<Yield> yields;     ///< The joints that turn for a limb that pulls, in order.
    /// Set for legs that walk: the body then gives only downwards, along a smooth curve, by at most these metres.
    std::optional<double> deepest_drop;
};

/// The worst distance between a limb's end and a goal that it holds.
struct Miss {
    int joint = kNoJoint;
    double distance = 0;  ///< Metres.
    int frame = 0;
};

/// The one solve of every layer that moves limbs. It shifts the body; lets it give where a limb that pulls falls
/// short; then bends each limb to its goal, easing into full extension. A limb whose goal and root are where they were
/// is not touched. Returns one miss a limb, in their order, of distance zero if it met every goal.
std::vector<Miss> solve_body(const Skeleton& skeleton, Clip& clip, const BodySolve& solve);

}  // namespace rigbake
