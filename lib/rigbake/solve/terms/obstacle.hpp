#pragma once

#include "rigbake/solve/linearisation.hpp"
#include "rigbake/world/ground.hpp"

namespace rigbake {

/// Skin on a leg that has to stay out of a terrain.
struct SkinOnPath {
    std::vector<SkinPoint> points;
    int end = kNoJoint;         ///< The leg's last joint.
    std::vector<Vec3f> path;    ///< By frame, in the world: places of that joint at which the leg is about clear.
    std::vector<bool> skipped;  ///< By frame, or none.
};

/// No point is inside the terrain. Each leaves on the side where its path is, so that a swing is not caught behind a
/// stair that it was to go over, and a shin backs off from an edge and does not climb it.
[[nodiscard]] std::unique_ptr<Term> obstacle_term(const Problem& problem, Ground ground, SkinOnPath skin);

}  // namespace rigbake
