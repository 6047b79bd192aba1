#include "rigbake/layers/contact/footprint.hpp"

namespace rigbake {
namespace {

/// Lengths are for a standard leg.
struct SupportRules {
    double farthest_move = 0.2;  ///< Along the foot, which is more than half of a stair's tread.
    double move_step = 0.01;
    double aside_move = 0.05;
    double margin = 0.016;           ///< Kept clear ahead of the toes and behind the heel.
    double room = 7;                 ///< Margins: a foot that is nearer than this to a riser has to jump to clear it,
    double crowding_cost = 0.04;     ///< which is worth this much mean gap for each metre of the riser.
    double move_cost = 0.04;         ///< Metres of mean gap under the sole that a move of one metre is worth.
    double steepest = 40 * kDegree;  ///< A steeper face is an edge, and gives the foot no slope.
};
constexpr SupportRules kSupport;

constexpr int kRows = 9;
constexpr int kColumns = 3;

struct Candidate {
    Plane support;
    double gap = 0;  ///< The mean between the sole and the ground.
};

Candidate stand_at(const Ground& ground, const Footprint& print, const Vec3& centre, double storey, double margin) {
    const Vec3 left = glm::cross(kUp, print.ahead);
    std::vector<Vec3> points;
    Vec3 normal(0);
    for (int row = 0; row < kRows; ++row) {
        for (int column = 0; column < kColumns; ++column) {
            const Vec3 at = centre + print.ahead * ((print.half_length + margin) * (2.0 * row / (kRows - 1) - 1)) +
                            left * (print.half_width * (2.0 * column / (kColumns - 1) - 1));
            const GroundPoint found = ground_under(ground, {at.x, storey, at.z});
            points.emplace_back(at.x, found.height, at.z);
            if (found.normal.y > std::cos(kSupport.steepest) || !ground.terrain)
                normal += found.normal / found.normal.y;
        }
    }
    // The faces' own slopes, and not one fitted across their heights, so that a foot is level on stairs.
    normal = unit_or(normal, kUp);
    double highest = -1e30;
    double mean = 0;
    for (const Vec3& point : points) {
        const double height = glm::dot(point - flattened(centre), normal) / normal.y;
        highest = std::max(highest, height);
        mean += height / static_cast<double>(points.size());
    }
    double crowding = 0;
    for (const double margins : {-kSupport.room, -kSupport.room / 2, kSupport.room / 2, kSupport.room}) {
        const Vec3 at = centre + print.ahead * (std::copysign(print.half_length, margins) + margins * margin);
        const Vec3 point(at.x, ground_under(ground, {at.x, storey, at.z}).height, at.z);
        crowding += std::max(glm::dot(point - flattened(centre), normal) / normal.y - highest - 2 * margin, 0.0);
    }
    return {{flattened(centre) + kUp * highest, normal}, highest - mean + crowding * kSupport.crowding_cost};
}

}  // namespace

Plane find_support(const Ground& ground, const Footprint& print, double storey, double scale) {
    const double margin = kSupport.margin * scale;
    Candidate best = stand_at(ground, print, print.centre, storey, margin);
    const int steps = static_cast<int>(std::lround(kSupport.farthest_move / kSupport.move_step));
    // Outwards from where the clip has the foot, until moving costs more than the best so far.
    for (int step = 1; step <= steps && step * kSupport.move_step * scale * kSupport.move_cost < best.gap; ++step) {
        const double distance = step * kSupport.move_step * scale;
        const Vec3 left = glm::cross(kUp, print.ahead);
        for (const Vec3& direction : {-print.ahead, print.ahead, left, -left}) {
            if (distance > kSupport.aside_move * scale && std::abs(glm::dot(direction, left)) > 0.5) continue;
            Candidate other = stand_at(ground, print, print.centre + direction * distance, storey, margin);
            other.gap += distance * kSupport.move_cost;
            if (other.gap < best.gap) best = other;
        }
    }
    return best.support;
}

}  // namespace rigbake
