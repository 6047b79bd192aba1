#pragma once

#include <span>

#include "rigbake/body/rig.hpp"

namespace rigbake {

// A humanoid's rotations from its joints' positions alone. The trunk follows the lines across its thighs and its
// shoulders, a limb turns in the plane of its bend, and any other bone takes the smallest turn from where its parent
// would have it.

/// What shows how one joint is turned.
struct BoneCues {
    int aim = kNoJoint;  ///< The joint that its bone points at. With none it goes with its parent.
    int end = kNoJoint;  ///< For a thigh or an upper arm: the limb's end,
    Vec3 hinge{0};       ///< and the axis that the limb bends about, in the world at rest.
    /// For a joint of the trunk: 0 at the hips, and 1 at the chest. Otherwise negative.
    double trunk_share = -1;
};

struct TurnFit {
    const Skeleton& skeleton;
    std::vector<Vec3> rest;  ///< World positions, standing.
    std::vector<BoneCues> bones;
    std::array<int, 2> thighs{};     ///< Left and right.
    std::array<int, 2> shoulders{};  ///< The first pair on the arms that lie apart, or the thighs if there is none.
};

/// `rig` must have hips and legs, and `rest` be a neutral pose that faces `forward`.
[[nodiscard]] TurnFit make_turn_fit(const Skeleton& skeleton, const std::vector<Affine>& rest, const Rig& rig,
                                    const Vec3& forward);

/// Each joint's turn in the world from the rest pose, when the joints are at `at`.
[[nodiscard]] std::vector<Quat> fit_turns(const TurnFit& fit, std::span<const Vec3> at);

}  // namespace rigbake
