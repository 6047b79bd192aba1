#pragma once

#include "rigbake/solve/linearisation.hpp"

namespace rigbake {

/// A line of sight or a barrel, which a joint carries.
struct Pointing {
    int joint = kNoJoint;
    Run frames;
    std::vector<Vec3> targets;  ///< World, one for each of the frames.
};

/// The joint goes on pointing at its target as it does in `clip`, exactly or not, wherever the solve takes it.
[[nodiscard]] std::unique_ptr<Term> pointing_term(const Problem& problem, const Clip& clip, const Pointing& pointing);

}  // namespace rigbake
