#pragma once

#include <array>
#include <span>
#include <vector>

#include "rigbake/anim/skeleton.hpp"
#include "rigbake/maths/simd/solids.hpp"

namespace rigbake {

/// A joint that carries a solid, or a stretch of one.
struct SolidCarrier {
    int joint = kNoJoint;
    NearAffine to_solid;  ///< From the joint's space.
    Affine from_solid;    ///< The reverse.
    double along = 0;     ///< The height in the solid at which this joint alone carries it.
};

/// A part's volume, as a table of radii round a line: rings along the line, and a dome at each end.
/// Its space is in metres, from the middle of the part: +Y along it, +X to the character's left, +Z to its front.
struct Solid {
    std::vector<SolidCarrier> carriers;  ///< By rising `along`. Only a trunk, which bends, has several.
    Vec3 half_size{0};
    double half_line = 0;
    std::vector<Vec4f> table;  ///< The surface's normal, then its radius. Empty when there is no solid.
    /// A limb's skin folds at its joints. These are the joints above and below it, or none,
    std::vector<SolidCarrier> neighbours;
    /// and this is, for each cell, the share of the skin that goes with the second, or if negative with the first.
    std::vector<float> shares;
};

/// Where a point is from a solid's surface.
struct SurfaceGap {
    double distance = 0;  ///< Metres; negative inside.
    Vec3 normal = kUp;    ///< Outwards.
    Vec3 surface{0};      ///< Where the ray from the solid's line through the point leaves it.
};

/// Fills the table with the outermost of the triangles along each ray. `points` are in the solid's space, and lie
/// within its `half_size`. Holes, as where a limb joins, are closed smoothly. `shares` has one for each point, or none.
void fit_radii(Solid& solid, std::span<const Vec3> points, std::span<const std::array<int, 3>> triangles,
               std::span<const float> shares = {});

/// All in the solid's space.
[[nodiscard]] SurfaceGap gap_to(const Solid& solid, const Vec3& point);

}  // namespace rigbake
