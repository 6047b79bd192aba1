#include "rigbake/layers/partner/skin_distance.hpp"

namespace rigbake {
namespace {

/// Negative behind it.
double distance_to_triangle(const Vec3& point, const Triangle& corners) {
    const Vec3 normal = unit_or(glm::cross(corners[1] - corners[0], corners[2] - corners[0]), Vec3(0));
    bool is_over_it = normal != Vec3(0);
    double to_edges = HUGE_VAL;
    for (std::size_t i = 0; i < corners.size(); ++i) {
        const Vec3 edge = corners[(i + 1) % corners.size()] - corners[i];
        const Vec3 way = point - corners[i];
        const double along = edge == Vec3(0) ? 0 : std::clamp(glm::dot(way, edge) / glm::dot(edge, edge), 0.0, 1.0);
        to_edges = std::min(to_edges, glm::distance(way, edge * along));
        is_over_it = is_over_it && glm::dot(glm::cross(edge, way), normal) >= 0;
    }
    const double height = glm::dot(point - corners[0], normal);
    return is_over_it ? height : std::copysign(to_edges, height);
}

/// By its winding number, which holes and layers of clothing do not mislead.
bool is_enclosed(const Vec3& point, const std::vector<Triangle>& triangles) {
    double half_angles = 0;
    for (const Triangle& corners : triangles) {
        const Vec3 a = unit_or(corners[0] - point, kUp);
        const Vec3 b = unit_or(corners[1] - point, kUp);
        const Vec3 c = unit_or(corners[2] - point, kUp);
        half_angles += arc_tangent(glm::dot(a, glm::cross(b, c)), 1 + glm::dot(a, b) + glm::dot(b, c) + glm::dot(c, a));
    }
    return std::abs(half_angles) > kPi;
}

}  // namespace

std::vector<Triangle> posed_triangles(const Character& character, ShapePose& pose) {
    std::vector<Affine> world(character.skeleton.joints.size());
    for (int j = 0; j < character.skeleton.size(); ++j) world[j] = pose.world(j);
    std::vector<Triangle> triangles;
    std::vector<Vec3> vertices;
    for (const Mesh& mesh : character.skin->meshes) {
        vertices.resize(mesh.positions.size());
        for (std::size_t v = 0; v < vertices.size(); ++v) vertices[v] = posed_vertex(mesh, v, world);
        for (std::size_t c = 0; c + 2 < mesh.corners.size(); c += 3)
            triangles.push_back(
                {vertices[mesh.corners[c]], vertices[mesh.corners[c + 1]], vertices[mesh.corners[c + 2]]});
    }
    return triangles;
}

double distance_to_skin(const std::vector<Triangle>& triangles, const std::vector<Vec3>& points, double range) {
    constexpr int kMostTried = 4;  // Of the points that lie behind their nearest triangle, deepest first.
    Vec3 low(HUGE_VAL);
    Vec3 high(-HUGE_VAL);
    for (const Vec3& point : points) std::tie(low, high) = std::pair(glm::min(low, point), glm::max(high, point));
    std::vector<double> distances(points.size(), range);
    for (const Triangle& corners : triangles) {
        const Vec3 from = glm::min(glm::min(corners[0], corners[1]), corners[2]);
        const Vec3 to = glm::max(glm::max(corners[0], corners[1]), corners[2]);
        const auto is_within = [&](const Vec3& a, const Vec3& b, double reach) {
            return glm::all(glm::lessThanEqual(from - reach, b)) && glm::all(glm::lessThanEqual(a, to + reach));
        };
        if (!is_within(low, high, range)) continue;
        for (std::size_t i = 0; i < points.size(); ++i) {
            if (!is_within(points[i], points[i], std::abs(distances[i]))) continue;
            const double distance = distance_to_triangle(points[i], corners);
            if (std::abs(distance) < std::abs(distances[i])) distances[i] = distance;
        }
    }
    for (int tried = 0; tried < kMostTried; ++tried) {
        const auto deepest = std::ranges::min_element(distances);
        if (*deepest >= 0 || is_enclosed(points[deepest - distances.begin()], triangles)) return *deepest;
        *deepest = -*deepest;
    }
    return std::abs(std::ranges::min(distances, {}, [](double distance) { return std::abs(distance); }));
}

}  // namespace rigbake
