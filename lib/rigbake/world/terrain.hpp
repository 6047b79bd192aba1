#pragma once

#include <array>
#include <optional>
#include <vector>

#include "rigbake/anim/model.hpp"

namespace rigbake {

/// A place on the ground. World space, metres.
struct GroundPoint {
    double height = 0;
    Vec3 normal = kUp;
};

/// Triangles that can be stood on, in a tree of their bounds as seen from above.
struct Terrain {
    struct Node {
        Vec2 low{0};  ///< World x and z.
        Vec2 high{0};
        int first = 0;  ///< Its triangles.
        int count = 0;
        int second_child = 0;  ///< 0 for a leaf. The first child is the next node.
    };
    std::vector<std::array<Vec3, 3>> triangles;
    std::vector<Node> nodes;
};

/// Walls are left out; which way a triangle is wound does not matter.
[[nodiscard]] Terrain make_terrain(std::vector<std::array<Vec3, 3>> triangles);

/// From every mesh of a file, as its nodes place them.
[[nodiscard]] Terrain make_terrain(const Skeleton& skeleton, const Model& model);

/// The highest surface at or below `point`; if all are above it, the lowest. Nothing outside the terrain.
[[nodiscard]] std::optional<GroundPoint> surface_under(const Terrain& terrain, const Vec3& point);

}  // namespace rigbake
