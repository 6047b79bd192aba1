#pragma once

#include <span>

#include "rigbake/anim/pose.hpp"
#include "rigbake/body/character.hpp"

namespace rigbake {

/// Modellers bend a person's knees by up to about this, to show IK solvers the way.
constexpr double kLeastStance = 35 * kDegree;

/// A leg of any number of segments that keeps the folds it was built with: an animal's, or a digitigrade or
/// reverse-kneed one. Bends are about the character's left axis, and positive where the lower bone swings back.
struct FoldedLeg {
    std::vector<int> joints;    ///< From its top to its foot.
    std::vector<Vec3> bones;    ///< World, in the reference pose.
    std::vector<double> bends;  ///< At each joint between two bones, in the reference pose.
    std::vector<double>
        sides;  ///< The sign that each bend keeps, or 0 for a straight joint that takes no part in reaching.
    Vec3 hinge{0};
    double longest = 0;   ///< From its top to its foot, with every fold open,
    double shortest = 0;  ///< and with every fold well closed.
};

/// A leg that is straight at its knee or elbow bends there as a front or a hind leg does.
[[nodiscard]] FoldedLeg make_folded_leg(const Character& character, const Side& side, bool front);

/// How much more each joint is bent than in the reference pose. `turn` is that of the body from that pose.
[[nodiscard]] std::vector<double> bend_changes(const FoldedLeg& leg, Pose& pose, const Quat& turn);

/// Adds `changes` to the bends, then opens or closes them as little as it takes to reach `goal`, and swings the leg
/// there from where `turn` puts it. The foot is left to the caller to orient.
void fold_towards(PoseEditor& pose, const Character& character, const FoldedLeg& leg, std::span<const double> changes,
                  const Quat& turn, const Vec3& goal);

/// Whether a biped stands with its knees clearly bent, as part of its build.
[[nodiscard]] bool has_bent_stance(const Character& character);

}  // namespace rigbake
