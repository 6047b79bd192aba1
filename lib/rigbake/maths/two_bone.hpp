#pragma once

#include "rigbake/maths/maths.hpp"

namespace rigbake {

/// Two bones and where their far end should be. All in world space, metres.
struct TwoBone {
    Vec3 root{0};
    Vec3 middle{0};
    Vec3 end{0};
    Vec3 goal{0};
    /// The axis about which the lower bone folds against the upper one. It matters only near full extension, where the
    /// bones themselves no longer show which way they bend.
    Vec3 hinge{0};
};

struct TwoBoneResult {
    Vec3 middle{0};
    Vec3 end{0};  ///< The goal, or the nearest point to it that the bones reach.
};

/// Keeps both lengths, and the plane in which the limb bends. A goal at `end` changes nothing.
[[nodiscard]] TwoBoneResult solve_two_bone(const TwoBone& limb);

/// How far a limb may extend from its root, in metres.
struct Extension {
    double free = 0;   ///< Up to here it reaches its goal exactly.
    double limit = 0;  ///< Beyond `free` it eases towards this.
};

/// A limb that is already straighter than where easing starts is free up to its `animated` extension.
/// `resist`, 0 to 1, draws both distances back to that.
[[nodiscard]] Extension allowed_extension(double animated, double bone_lengths, double resist);

}  // namespace rigbake
