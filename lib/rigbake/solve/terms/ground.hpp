#pragma once

#include "rigbake/solve/terms/touches.hpp"
#include "rigbake/world/ground.hpp"

namespace rigbake {

/// What the ground asks of one part.
struct PartOnGround {
    Part part;
    TouchTrack touches;         ///< Where it bears.
    std::vector<bool> skipped;  ///< By sample, or none: where this term does not keep it out of the ground.
    double clearance = 0;       ///< What it keeps where it does not bear, if it easily can. On the standard body.
};

/// No skin is under the ground, and a part that bears is on it. `widest_gaps` has for each sample how far the lowest
/// skin of all may be above it, on the standard body.
[[nodiscard]] std::unique_ptr<Term> ground_term(const Problem& problem, Ground ground, std::vector<PartOnGround> parts,
                                                std::vector<double> widest_gaps);

/// These parts are no further under the ground than in `Problem::earlier`.
[[nodiscard]] std::unique_ptr<Term> ground_term(const Problem& problem, Ground ground, const std::vector<Part>& parts);

/// The slope of the ground under a part, as a plane.
[[nodiscard]] Plane plane_under(const Problem& problem, const Ground& ground, ShapePose& pose, Part part, double time);

}  // namespace rigbake
