#include "rigbake/body/shape/level_sole.hpp"

namespace rigbake {
namespace {

/// The turn about `axis` that levels the longest edge of the points' lower hull, seen along that axis. That edge is at
/// least half as long as the whole, or there is none.
std::optional<Quat> level_longest_edge(const std::vector<Vec3>& points, const Vec3& axis) {
    const Vec3 along = glm::cross(axis, kUp);
    std::vector<Vec2> seen;
    for (const Vec3& point : points) seen.emplace_back(glm::dot(point, along), point.y);
    std::ranges::sort(seen, [](const Vec2& a, const Vec2& b) { return a.x != b.x ? a.x < b.x : a.y < b.y; });
    // Andrew's monotone chain. A point that is within rounding of an edge does not divide it.
    const double width = seen.back().x - seen.front().x;
    std::vector<Vec2> hull;
    for (const Vec2& point : seen) {
        while (hull.size() > 1) {
            const Vec2 a = hull.back() - hull[hull.size() - 2];
            const Vec2 b = point - hull[hull.size() - 2];
            if (a.x * b.y - a.y * b.x > 1e-3 * width * glm::length(b)) break;
            hull.pop_back();
        }
        hull.push_back(point);
    }
    Vec2 longest(0);
    for (std::size_t i = 1; i < hull.size(); ++i) {
        if (hull[i].x - hull[i - 1].x > longest.x) longest = hull[i] - hull[i - 1];
    }
    if (longest.x <= width / 2) return std::nullopt;
    return rotation_about(axis, arc_tangent(longest.y, longest.x));
}

}  // namespace

std::optional<FootShape> foot_from_posed_mesh(const Character& character, const Side& side) {
    std::vector<Vec3> points;
    for (const Mesh& mesh : character.skin->meshes) {
        for (std::size_t v = 0; v < mesh.influences.size(); ++v) {
            const int joint = mesh.bones[mesh.influences[v][0].bone].joint;
            if (joint != side.foot && !is_ancestor(character.skeleton, side.foot, joint)) continue;
            const Vec3 point = posed_vertex(mesh, v, character.rest);
            if (std::isfinite(glm::length(point))) points.push_back(point);
        }
    }
    if (points.size() < 4) return std::nullopt;
    const Vec3 to_toes = side.toes == kNoJoint
                             ? character.forward
                             : character.rest[side.toes].position - character.rest[side.foot].position;
    const Vec3 ahead = unit_or(flattened(to_toes), character.forward);
    // The back of a foot that points steeply down would pass for its sole.
    const std::optional<Quat> pitch = level_longest_edge(points, glm::cross(kUp, ahead));
    if (!pitch || angle_between(*pitch, kNoRotation) > 45 * kDegree) return std::nullopt;
    for (Vec3& point : points) point = *pitch * point;
    const Affine level{glm::mat3_cast(level_longest_edge(points, ahead).value_or(kNoRotation) * *pitch), Vec3(0)};
    std::vector<Affine> levelled = character.rest;
    for (Affine& joint : levelled) joint = level * joint;
    return foot_from_mesh(character.skeleton, levelled, *character.skin, side, character.forward);
}

}  // namespace rigbake
