#pragma once

#include "rigbake/anim/pose.hpp"
#include "rigbake/retarget/anatomy.hpp"
#include "rigbake/retarget/pairs.hpp"

namespace rigbake {

/// What is fixed for one clip on one target.
struct Transfer {
    const Character& source;
    const Character& target;
    Quat turn = kNoRotation;  ///< From the way the source faces to the way the target does.
    double scale = 1;         ///< Of the legs.
    double travel = 1;        ///< Of level distances.
    double source_ground = 0;
    double target_ground = 0;
    std::vector<FootShape> source_feet{};  ///< Left, right, then an animal's front left and right.
    std::vector<FootShape> target_feet{};
    Anatomy source_axes{};
    Anatomy target_axes{};
    std::vector<RolePair> pairs{};
    double roll_share = 1;               ///< The sine of a foot's pitch is multiplied by this.
    std::optional<double> lift_scale{};  ///< Of the height of a raised foot or a seat, where that is not `scale`.
};

/// Poses the root, and turns every joint of `pairs` as the source's is turned.
void pose_roles(const Transfer& transfer, const Clip& clip, Clip& result);

/// Sets the scales, axes and pairs for two four-legged animals, and poses `result`. The target keeps its own stance,
/// and takes the source's change from its own.
void transfer_four_legs(const TransferSettings& settings, Transfer& transfer, const Clip& clip, Clip& result);

}  // namespace rigbake
