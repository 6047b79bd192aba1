#pragma once

#include "rigbake/solve/linearisation.hpp"
#include "rigbake/world/ground.hpp"

namespace rigbake {

/// Points of the skin stay out of a terrain, and leave it the shortest way: a shin backs off from a stair's edge, and
/// does not climb it. `skipped` has the frames on which another term sees to them, or none.
[[nodiscard]] std::unique_ptr<Term> obstacle_term(const Problem& problem, Ground ground, std::vector<SkinPoint> points,
                                                  std::vector<bool> skipped = {});

}  // namespace rigbake
