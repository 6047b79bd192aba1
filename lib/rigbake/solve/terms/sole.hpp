#pragma once

#include "rigbake/solve/linearisation.hpp"

namespace rigbake {

/// How high a sole's lowest point is on one frame.
struct SoleHeight {
    int surface = -1;    ///< What it is measured from, among `SoleGoals::surfaces`. -1 asks for nothing.
    float height = 0;    ///< Metres.
    bool bears = false;  ///< It is at that height. Otherwise it is at least that high.
};

struct SoleGoals {
    Chain leg;
    FootShape shape;
    std::vector<Plane> surfaces;      ///< World, at time zero.
    Vec3 velocity{0};                 ///< Of them all, in metres a second.
    std::vector<SoleHeight> heights;  ///< One a frame.
};

/// The sole as points of the skin: those of its rear, and those from the ball on.
[[nodiscard]] std::array<std::vector<SkinPoint>, 2> sole_points(const Character& character, const Chain& leg,
                                                                const FootShape& shape);

/// A point in the sole axes of a foot or its toes, in the space of that joint.
[[nodiscard]] Vec3 from_sole_axes(const Character& character, int joint, const Quat& to_sole, const Vec3& point);

/// A foot that bears is on its surface, and one that swings is clear of it.
[[nodiscard]] std::unique_ptr<Term> sole_term(const Problem& problem, SoleGoals goals);

}  // namespace rigbake
