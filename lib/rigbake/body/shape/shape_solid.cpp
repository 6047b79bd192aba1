#include "rigbake/body/shape/shape_solid.hpp"

#include <glm/common.hpp>

namespace rigbake {
namespace {

struct TableRay {
    Vec3 origin{0};
    Vec3 direction = kUp;
};

int cell_at(int row, int column) {
    return std::clamp(row, 0, kSolidLastRow) * kSolidColumns + (column & (kSolidColumns - 1));
}

/// By cell. Every solid's rays go the same ways.
const std::vector<Vec3>& ray_directions() {
    static const std::vector<Vec3> directions = [] {
        std::vector<Vec3> list;
        for (int row = 0; row <= kSolidLastRow; ++row) {
            const int on_line = std::clamp(row, kSolidDomeRows, kSolidDomeRows + kSolidLineRows);
            const SinCos up = sin_cos((row - on_line) * (kPi / 2 / kSolidDomeRows));
            for (int column = 0; column < kSolidColumns; ++column) {
                const SinCos round = sin_cos(column * (2 * kPi / kSolidColumns));
                list.emplace_back(round.sin * up.cos, up.sin, round.cos * up.cos);
            }
        }
        return list;
    }();
    return directions;
}

TableRay ray_at(const Solid& solid, int cell) {
    const int along = std::clamp(cell / kSolidColumns - kSolidDomeRows, 0, kSolidLineRows);
    return {kUp * (solid.half_line * (2.0 * along / kSolidLineRows - 1)), ray_directions()[cell]};
}

/// The row and the column, with fractions, of the ray through a point.
Vec2 table_place(const Solid& solid, const Vec3& point) {
    const double on_line = std::clamp(point.y, -solid.half_line, solid.half_line);
    double row = kSolidDomeRows + kSolidLineRows * (on_line / solid.half_line + 1) / 2;
    if (point.y != on_line) row += elevation_of(point - kUp * on_line) * (kSolidDomeRows / (kPi / 2));
    const double column = heading_of(point) * (kSolidColumns / (2 * kPi));
    return {row, column < 0 ? column + kSolidColumns : column};
}

/// A triangle as it is seen from where some rays start (Moller and Trumbore, 1997). Each vector's dot product with a
/// ray's direction is a triple product of theirs.
struct SeenTriangle {
    Vec3 whole{0};  ///< For the determinant, which the rest are divided by.
    Vec3 u{0};
    Vec3 v{0};
    double distance = 0;
};

SeenTriangle seen_from(const Vec3& origin, const Vec3& a, const Vec3& b, const Vec3& c) {
    const Vec3 v = glm::cross(origin - a, b - a);
    return {glm::cross(c - a, b - a), glm::cross(c - a, origin - a), v, glm::dot(c - a, v)};
}

/// How far along the ray it meets the triangle, or a negative number.
double hit_distance(const SeenTriangle& triangle, const Vec3& direction) {
    constexpr double kEdge = 1e-6;  // So that a ray along a shared edge hits one of the two.
    const double determinant = glm::dot(triangle.whole, direction);
    if (determinant == 0) return -1;
    const double scale = 1 / determinant;
    const double u = glm::dot(triangle.u, direction) * scale;
    const double v = glm::dot(triangle.v, direction) * scale;
    // One comparison, since a processor cannot foresee which edge a ray passes.
    return std::min(std::min(u, v), 1 - std::max(u, u + v)) >= -kEdge ? triangle.distance * scale : -1;
}

/// Of a place in the table, which is a small number. Baseline x86-64 has no instruction for `std::floor`.
int floor_of(double place) {
    const int whole = static_cast<int>(place);
    return whole - static_cast<int>(place < whole);
}

/// Where a ray leaves the solid's box.
double box_exit(const Solid& solid, const TableRay& ray) {
    const Vec3 room = solid.half_size - glm::abs(ray.origin);
    const Vec3 exits = room / glm::max(glm::abs(ray.direction), Vec3(1e-9));
    return std::min({exits.x, exits.y, exits.z});
}

/// Gives each ray that met nothing the mean of its neighbours, from the rim of a hole inwards, and within the box.
void close_holes(Solid& solid, std::vector<double>& radii) {
    std::vector<int> open;
    for (int cell = 0; cell < std::ssize(radii); ++cell) {
        if (!(radii[cell] > 0)) open.push_back(cell);
    }
    std::vector<std::pair<int, double>> rim;
    do {
        rim.clear();
        for (const int cell : open) {
            const int row = cell / kSolidColumns;
            Vec3 sum(0);
            for (const int near :
                 {cell_at(row - 1, cell), cell_at(row + 1, cell), cell_at(row, cell - 1), cell_at(row, cell + 1)})
                sum += radii[near] > 0 ? Vec3(radii[near], 1, solid.shares[near]) : Vec3(0);
            if (sum.y == 0) continue;
            rim.emplace_back(cell, std::min(sum.x / sum.y, box_exit(solid, ray_at(solid, cell))));
            solid.shares[cell] = static_cast<float>(sum.z / sum.y);
        }
        for (const auto& [cell, radius] : rim) radii[cell] = radius;
    } while (std::erase_if(open, [&](int cell) { return radii[cell] > 0; }) > 0);
}

}  // namespace

void fit_radii(Solid& solid, std::span<const Vec3> points, std::span<const std::array<int, 3>> triangles,
               std::span<const float> shares) {
    constexpr double kShortestLine = 0.15;  // Of the solid's length: a ball still has rings.
    const Vec3& half = solid.half_size;
    solid.half_line = std::max(half.y - std::min(half.x, half.z), kShortestLine * half.y);
    constexpr int kCells = (kSolidLastRow + 1) * kSolidColumns;
    std::vector<TableRay> rays(kCells);
    for (int cell = 0; cell < kCells; ++cell) rays[cell] = ray_at(solid, cell);
    std::vector<Vec2> places;
    places.reserve(points.size());
    for (const Vec3& point : points) places.push_back(table_place(solid, point));

    // Each triangle is tried only against the rays between its corners' own.
    std::vector<double> radii(rays.size(), 0);
    solid.shares.assign(rays.size(), 0);
    for (const auto& [a, b, c] : triangles) {
        Vec2 low = places[a];
        Vec2 high = low;
        for (Vec2 place : {places[b], places[c]}) {
            const double apart = place.y - places[a].y;
            if (std::abs(apart) > kSolidColumns / 2.0) place.y -= std::copysign(kSolidColumns, apart);
            low = glm::min(low, place);
            high = glm::max(high, place);
        }
        // Over a dome an edge bulges towards the pole: a little, or for a wide triangle any way up to it.
        const bool wide = high.y - low.y > kSolidColumns / 8.0;
        const bool surrounds_line = high.y - low.y >= kSolidColumns / 2.0 - 0.01;
        const auto bulge = [&](bool in_dome) { return !in_dome ? 0.01 : (wide ? kSolidLastRow : 0.5); };
        const int first_row = std::max(-floor_of(bulge(low.x < kSolidDomeRows) - low.x), 0);
        const int last_row =
            std::min(floor_of(high.x + bulge(high.x > kSolidDomeRows + kSolidLineRows)), kSolidLastRow);
        const int first_column = surrounds_line ? 0 : -floor_of(0.01 - low.y);
        const int last_column = surrounds_line ? kSolidColumns - 1 : floor_of(high.y + 0.01);
        if (first_column > last_column) continue;
        SeenTriangle triangle;
        for (int row = first_row; row <= last_row; ++row) {
            // A dome's rows all start from one end of the line.
            if (row == first_row || (row > kSolidDomeRows && row <= kSolidDomeRows + kSolidLineRows))
                triangle = seen_from(rays[cell_at(row, 0)].origin, points[a], points[b], points[c]);
            for (int column = first_column; column <= last_column; ++column) {
                const int cell = cell_at(row, column);
                const Vec3& direction = rays[cell].direction;
                const double distance = hit_distance(triangle, direction);
                if (distance <= radii[cell]) continue;
                radii[cell] = distance;
                if (shares.empty()) continue;
                const Vec3 slope =
                    triangle.u * double{shares[b] - shares[a]} + triangle.v * double{shares[c] - shares[a]};
                solid.shares[cell] =
                    shares[a] + static_cast<float>(glm::dot(slope, direction) / glm::dot(triangle.whole, direction));
            }
        }
    }
    close_holes(solid, radii);
    if (std::ranges::all_of(solid.shares, [](float share) { return share == 0; })) solid.shares.clear();
    const bool met_nothing = !(radii[0] > 0);
    for (int cell = 0; met_nothing && cell < kCells; ++cell) radii[cell] = box_exit(solid, rays[cell]);

    std::vector<Vec3> surface(kCells);
    for (int cell = 0; cell < kCells; ++cell) surface[cell] = rays[cell].origin + rays[cell].direction * radii[cell];
    solid.table.clear();
    solid.table.reserve(kCells);
    for (int cell = 0; cell < std::ssize(radii); ++cell) {
        // A little of the ray's own direction steadies the normal at a step, such as the edge of a pouch.
        constexpr double kSteadying = 0.25;
        const int row = cell / kSolidColumns;
        const Vec3& ray = rays[cell].direction;
        const Vec3 normal = glm::cross(surface[cell_at(row, cell + 1)] - surface[cell_at(row, cell - 1)],
                                       surface[cell_at(row + 1, cell)] - surface[cell_at(row - 1, cell)]);
        const Vec3 outwards = row == 0 || row == kSolidLastRow ? ray : unit_or(normal, ray);
        solid.table.emplace_back(unit_or(outwards + ray * kSteadying, ray), radii[cell]);
    }
}

SurfaceGap gap_to(const Solid& solid, const Vec3& point) {
    if (!std::isfinite(point.x + point.y + point.z)) return {HUGE_VAL, kUp, Vec3(0)};
    const Vec2 place = table_place(solid, point);
    const int row = static_cast<int>(place.x);
    const int column = static_cast<int>(place.y);
    const auto in_row = [&](int r) {
        return glm::mix(solid.table[cell_at(r, column)], solid.table[cell_at(r, column + 1)],
                        static_cast<float>(place.y - column));
    };
    const Vec4f cell = glm::mix(in_row(row), in_row(row + 1), static_cast<float>(place.x - row));
    const Vec3 origin = kUp * std::clamp(point.y, -solid.half_line, solid.half_line);
    const Vec3 ray = unit_or(point - origin, kForward);
    const Vec3 normal = unit_or(Vec3(cell), ray);
    const double along_ray = glm::dot(point - origin, ray) - cell.w;
    // The surface is only flat close by: far from it, the distance along the ray is the better guess.
    const double slant = blend(std::max<double>(glm::dot(normal, ray), kSolidSteepestSlant), 1.0,
                               std::min(std::abs(along_ray) / (2 * double{cell.w}), 1.0));
    return {along_ray * slant, normal, origin + ray * double{cell.w}};
}

}  // namespace rigbake
