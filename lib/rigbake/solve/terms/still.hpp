#pragma once

#include "rigbake/solve/linearisation.hpp"

namespace rigbake {

/// A point that does not move from one frame to the next.
struct Stay {
    int joint = kNoJoint;  ///< That carries it. kNoJoint leaves the step free.
    Vec3f point{0};        ///< In that joint's space.
    Vec3f allowed{0};      ///< World metres that it does go, as with a floor that moves.
    bool level = true;     ///< Only its level motion counts. Another term sees to its height.
};

/// A planted foot or hand may roll, but does not slide. Where it stands is free, so a footprint may shift.
/// `stays` has an entry for each frame of `clip`; `end` is the limb's.
[[nodiscard]] std::unique_ptr<Term> still_term(const Problem& problem, const Clip& clip, int end,
                                               std::vector<Stay> stays);

}  // namespace rigbake
