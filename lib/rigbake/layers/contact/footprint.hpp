#pragma once

#include "rigbake/world/ground.hpp"

namespace rigbake {

/// The rectangle under a flat foot. World space, metres.
struct Footprint {
    Vec3 centre{0};
    Vec3 ahead = kForward;  ///< Level, of unit length.
    double half_length = 0;
    double half_width = 0;
};

/// Where that foot can stand: the place for its centre, and the sole's normal there. It is the nearest place at which
/// the sole lies on the ground rather than across an edge; where there is none, the one with the most support.
/// The ground is looked for from the height `storey` down. `scale` is the character's against a standard one.
[[nodiscard]] Plane find_support(const Ground& ground, const Footprint& print, double storey, double scale);

}  // namespace rigbake
