#include "rigbake/solve/terms/obstacle.hpp"

namespace rigbake {
namespace {

// For a standard leg.
constexpr Firmness kOutOfTerrain{5e-4, 1e5};
constexpr double kSeenInsideM = 0.01;
constexpr double kMarginM = 0.004;  ///< Kept from a wall, since just inside one is far under its top.

/// Moves each point out from the middle of them all, level in the reference pose.
std::vector<SkinPoint> widened(const Character& character, std::vector<SkinPoint> points, double margin) {
    const auto at_rest = [&](const SkinPoint& point) {
        return flattened(character.rest[point.ties[0].joint] * Vec3(point.ties[0].local));
    };
    Vec3 middle(0);
    for (const SkinPoint& point : points) middle += at_rest(point) / static_cast<double>(points.size());
    for (SkinPoint& point : points) {
        const Vec3 out = unit_or(at_rest(point) - middle, Vec3(0)) * margin;
        for (SkinPoint::Tie& tie : point.ties) {
            if (tie.weight > 0) tie.local += Vec3f(inverse(character.rest[tie.joint]).basis * out);
        }
    }
    return points;
}

/// A point that was found inside, and the surface that it has to get past. World, at time zero.
struct Obstacle {
    int point = 0;
    Plane surface;
};

class ObstacleTerm : public Term {
public:
    ObstacleTerm(const Problem& problem, Ground ground, std::vector<SkinPoint> points, std::vector<bool> skipped)
        : problem_(problem),
          ground_(std::move(ground)),
          points_(widened(problem.character, std::move(points), kMarginM * problem.character.scale())),
          skipped_(std::move(skipped)),
          found_(problem.samples.size()) {}

    void add_rows(Linearisation& at) override {
        const double scale = problem_.character.scale();
        for (int lane = 0; lane < at.count(); ++lane) {
            if (points_.empty() || (!skipped_.empty() && skipped_[at.frame(lane)]) || !at.begin(lane, kAllGroups))
                continue;
            const Vec3 gone = ground_.velocity * at.time(lane);
            const double hips = at.block[problem_.freedoms.pelvis].position(lane).y - gone.y;
            const auto place = [&](int point) { return at.block.to_world(points_[point], lane) - gone; };
            const auto depth = [&](const Vec3& point) {
                return ground_near(ground_, point, hips, problem_.character.leg_length, 0).height - point.y;
            };
            // A surface is kept from step to step, for as long as the terrain is behind it where the point now is.
            std::vector<Obstacle>& known = found_[at.sample(lane)];
            std::erase_if(known, [&](const Obstacle& own) {
                const Vec3 point = place(own.point);
                const double room = glm::dot(point - own.surface.point, own.surface.normal);
                return depth(point - own.surface.normal * (room + kSeenInsideM * scale)) < 0;
            });
            for (int p = 0; p < std::ssize(points_); ++p) {
                if (depth(place(p)) > 0 && std::ranges::count(known, p, &Obstacle::point) == 0)
                    known.push_back({p, way_out(place(p), depth)});
            }
            for (const Obstacle& own : known) {
                const SkinPoint& point = points_[own.point];
                const double room = glm::dot(place(own.point) - own.surface.point, own.surface.normal);
                at.bound(lane, own.point, room, kOutOfTerrain.scaled(scale),
                         [&] { return at.moving(lane, point, own.surface.normal, kAllGroups); });
                if (room < -kSeenInsideM * scale) at.note_miss(lane, Cause::in_ground, points_[0].ties[0].joint, -room);
            }
        }
    }

private:
    /// The nearest surface to a point inside: straight up, or level in one of several directions.
    template <class Depth>
    static Plane way_out(const Vec3& point, Depth depth) {
        constexpr int kDirections = 16;
        constexpr int kHalvings = 8;
        double nearest = depth(point);
        Vec3 way = kUp;
        for (int d = 0; d < kDirections; ++d) {
            const Vec3 level = yaw_rotation(2 * kPi * d / kDirections) * kForward;
            if (depth(point + level * nearest) > 0) continue;
            double inside = 0;
            for (int i = 0; i < kHalvings; ++i)
                (depth(point + level * ((inside + nearest) / 2)) > 0 ? inside : nearest) = (inside + nearest) / 2;
            way = level;
        }
        return {point + way * nearest, way};
    }

    const Problem& problem_;
    Ground ground_;
    std::vector<SkinPoint> points_;
    std::vector<bool> skipped_;
    std::vector<std::vector<Obstacle>> found_;  // By sample.
};

}  // namespace

std::unique_ptr<Term> obstacle_term(const Problem& problem, Ground ground, std::vector<SkinPoint> points,
                                    std::vector<bool> skipped) {
    return std::make_unique<ObstacleTerm>(problem, std::move(ground), std::move(points), std::move(skipped));
}

}  // namespace rigbake
