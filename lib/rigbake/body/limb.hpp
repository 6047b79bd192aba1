#pragma once

#include "rigbake/anim/pose.hpp"
#include "rigbake/body/chain.hpp"

namespace rigbake {

/// A leg or an arm. Twist joints may lie between its joints, and `end` need not hang from `lower`.
struct Limb {
    int upper = kNoJoint;
    int lower = kNoJoint;
    int end = kNoJoint;
    Vec3 hinge{0};           ///< The knee's or elbow's axis, in the axes of `upper`.
    std::vector<int> folds;  ///< Any further joints at which it bends, such as a dog's hock.
};

/// From `upper` to `end`.
[[nodiscard]] std::vector<int> joints_of(const Limb& limb);

/// Learns the hinge from how the limb bends in `clip` and in `rest`. If it is straight in both, the middle joint
/// moves towards `rest_bend_direction`.
[[nodiscard]] Limb make_limb(const Skeleton& skeleton, const Clip& clip, const std::vector<Affine>& rest, int upper,
                             int lower, int end, const Vec3& rest_bend_direction);

/// The same for a leg or an arm of the character.
[[nodiscard]] Limb limb_of(const Character& character, const Clip& clip, const Chain& chain);

/// One side's limb as two bones, whatever lies between its roles. Knees bend forwards, and elbows backwards.
[[nodiscard]] Limb leg_of(const Character& character, const Clip& clip, const Side& side);
[[nodiscard]] Limb arm_of(const Character& character, const Clip& clip, const Side& side);

/// A limb as it was animated on one frame, taken before the body moves.
struct LimbStart {
    Vec3 position{0};  ///< Of its end, in the world.
    Quat rotation = kNoRotation;
    Vec3 end_in_lower{0};  ///< Where the lower bone ends, in its own space.
    double extension = 0;  ///< From `upper` to `end`, metres.
    double length = 0;     ///< Of all its bones, metres.
};

[[nodiscard]] LimbStart start_limb(Pose& pose, const Limb& limb);

/// Where the lower bone ends now.
[[nodiscard]] Vec3 limb_tip(Pose& pose, const Limb& limb, const LimbStart& start);

/// Lengthens both bones by `factor`.
void stretch_limb(PoseEditor& pose, const Limb& limb, LimbStart& start, double factor);

/// Bends the limb so that its end is at `position`, or as near as it reaches, with the world rotation `rotation`. Its
/// folds open or close in proportion to its knee; the law of cosines then places the knee, in its animated plane.
void place_limb(PoseEditor& pose, const Limb& limb, LimbStart start, const Vec3& position, const Quat& rotation);

}  // namespace rigbake
