#pragma once

#include "rigbake/solve/linearisation.hpp"

namespace rigbake {

/// How well a joint keeps its rotation in the world on one frame. Radians; infinity does not keep it.
struct Attitude {
    double pitch_tolerance = HUGE_VAL;  ///< About its pitch axis,
    double tolerance = HUGE_VAL;        ///< and about the other two.
    /// 1 or -1: it keeps firmly from turning that way about its pitch axis, as a foot whose roll was asked for does.
    int not_towards = 0;
};

/// A foot, toes or a hand stays turned as `clip` has it, while the limb above it bends. `pitch_axis` is in the joint's
/// own axes. `attitude_at` takes a frame.
[[nodiscard]] std::unique_ptr<Term> attitude_term(const Problem& problem, const Clip& clip, int joint,
                                                  const Vec3& pitch_axis,
                                                  const std::function<Attitude(int)>& attitude_at);

}  // namespace rigbake
