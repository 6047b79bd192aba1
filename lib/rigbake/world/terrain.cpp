#include "rigbake/world/terrain.hpp"

namespace rigbake {
namespace {

using Triangle = std::array<Vec3, 3>;

constexpr int kLeafTriangles = 4;
/// A point on the edge between two triangles belongs to both.
constexpr double kEdgeSlack = 1e-7;

Vec2 seen_from_above(const Vec3& point) {
    return {point.x, point.z};
}

Vec3 upward_normal(const Triangle& t) {
    const Vec3 normal = unit_or(glm::cross(t[1] - t[0], t[2] - t[0]), Vec3(0));
    return normal.y < 0 ? -normal : normal;
}

/// Adds the node for a range of triangles, and those below it, by halving the range along its longer side.
void add_terrain_node(Terrain& terrain, int first, int count) {
    const auto begin = terrain.triangles.begin() + first;
    Terrain::Node node{Vec2(1e300), Vec2(-1e300), first, count, 0};
    for (auto triangle = begin; triangle != begin + count; ++triangle) {
        for (const Vec3& corner : *triangle) {
            node.low = glm::min(node.low, seen_from_above(corner) - kEdgeSlack);
            node.high = glm::max(node.high, seen_from_above(corner) + kEdgeSlack);
        }
    }
    const std::size_t index = terrain.nodes.size();
    terrain.nodes.push_back(node);
    if (count <= kLeafTriangles) return;
    const int axis = node.high.x - node.low.x >= node.high.y - node.low.y ? 0 : 2;
    const auto centre = [axis](const Triangle& t) { return t[0][axis] + t[1][axis] + t[2][axis]; };
    std::nth_element(begin, begin + count / 2, begin + count,
                     [&](const Triangle& a, const Triangle& b) { return centre(a) < centre(b); });
    add_terrain_node(terrain, first, count / 2);
    terrain.nodes[index].second_child = static_cast<int>(terrain.nodes.size());
    add_terrain_node(terrain, first + count / 2, count - count / 2);
}

std::optional<double> height_in(const Triangle& t, const Vec2& at) {
    const auto area = [](const Vec2& a, const Vec2& b) { return a.x * b.y - a.y * b.x; };
    const Vec2 first = seen_from_above(t[1] - t[0]);
    const Vec2 second = seen_from_above(t[2] - t[0]);
    const Vec2 offset = at - seen_from_above(t[0]);
    const double u = area(offset, second) / area(first, second);
    const double v = area(first, offset) / area(first, second);
    if (u < -kEdgeSlack || v < -kEdgeSlack || u + v > 1 + kEdgeSlack) return std::nullopt;
    return t[0].y + u * (t[1].y - t[0].y) + v * (t[2].y - t[0].y);
}

void search_terrain(const Terrain& terrain, int index, const Vec3& point, std::optional<GroundPoint>& best) {
    const Terrain::Node& node = terrain.nodes[index];
    if (point.x < node.low.x || point.x > node.high.x || point.z < node.low.y || point.z > node.high.y) return;
    if (node.second_child != 0) {
        search_terrain(terrain, index + 1, point, best);
        search_terrain(terrain, node.second_child, point, best);
        return;
    }
    const auto rank = [&](double height) { return std::pair(height > point.y, std::abs(height - point.y)); };
    for (int i = node.first; i < node.first + node.count; ++i) {
        const std::optional<double> height = height_in(terrain.triangles[i], seen_from_above(point));
        if (height && (!best || rank(*height) < rank(best->height)))
            best = GroundPoint{*height, upward_normal(terrain.triangles[i])};
    }
}

}  // namespace

Terrain make_terrain(std::vector<Triangle> triangles) {
    constexpr double kWallNormalY = 1e-3;
    std::erase_if(triangles, [](const Triangle& t) { return !(upward_normal(t).y > kWallNormalY); });
    Terrain terrain{std::move(triangles), {}};
    if (!terrain.triangles.empty()) add_terrain_node(terrain, 0, static_cast<int>(terrain.triangles.size()));
    return terrain;
}

Terrain make_terrain(const Skeleton& skeleton, const Model& model) {
    const std::vector<Affine> world = rest_world(skeleton);
    std::vector<Triangle> triangles;
    for (const Mesh& mesh : model.meshes) {
        const auto corner = [&](std::size_t i) { return posed_vertex(mesh, mesh.corners[i], world); };
        for (std::size_t i = 0; i + 2 < mesh.corners.size(); i += 3)
            triangles.push_back({corner(i), corner(i + 1), corner(i + 2)});
    }
    return make_terrain(std::move(triangles));
}

std::optional<GroundPoint> surface_under(const Terrain& terrain, const Vec3& point) {
    std::optional<GroundPoint> best;
    if (!terrain.nodes.empty()) search_terrain(terrain, 0, point, best);
    return best;
}

}  // namespace rigbake
