#pragma once

#include "rigbake/solve/linearisation.hpp"

namespace rigbake {

/// Two hands that hold one thing.
struct Grip {
    int hand = kNoJoint;      ///< The one that follows,
    int leading = kNoJoint;   ///< in the axes of this one.
    std::vector<bool> holds;  ///< By frame: whether they hold it from there to the next.
    /// The hand stays where the clip has it in the other's axes. Otherwise it is still in them, at any place.
    bool as_animated = false;
};

/// They also stay turned against each other as `clip` has them.
[[nodiscard]] std::unique_ptr<Term> grip_term(const Problem& problem, const Clip& clip, Grip grip);

}  // namespace rigbake
