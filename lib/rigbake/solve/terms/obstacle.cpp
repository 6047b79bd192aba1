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

    /// A point has one tread and one wall at most, which hold it in the corner between them.
    [[nodiscard]] int slot() const { return 2 * point + (surface.normal == kUp ? 0 : 1); }
    [[nodiscard]] double room(const Vec3& place) const { return glm::dot(place - surface.point, surface.normal); }
};

class ObstacleTerm : public Term {
public:
    ObstacleTerm(const Problem& problem, Ground ground, SkinOnPath skin)
        : problem_(problem),
          ground_(std::move(ground)),
          points_(widened(problem.character, std::move(skin.points), kMarginM * problem.character.scale())),
          end_(skin.end),
          path_(std::move(skin.path)),
          skipped_(std::move(skin.skipped)),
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
                return depth(point - own.surface.normal * (own.room(point) + kSeenInsideM * scale)) < 0;
            });
            const Vec3 to_path = Vec3(path_[at.frame(lane)]) - at.block[end_].position(lane);
            for (int p = 0; p < std::ssize(points_); ++p) {
                const Vec3 point = place(p);
                const auto pushes_it = [&](const Obstacle& own) { return own.point == p && own.room(point) < 0; };
                if (depth(point) <= 0 || std::ranges::any_of(known, pushes_it)) continue;
                const Obstacle found{p, way_out(point, to_path, depth)};
                std::erase_if(known, [&](const Obstacle& own) { return own.slot() == found.slot(); });
                known.push_back(found);
            }
            for (const Obstacle& own : known) {
                const SkinPoint& point = points_[own.point];
                const double room = own.room(place(own.point));
                at.bound(lane, own.slot(), room, kOutOfTerrain.scaled(scale),
                         [&] { return at.moving(lane, point, own.surface.normal, kAllGroups); });
                if (room < -kSeenInsideM * scale) at.note_miss(lane, Cause::in_ground, points_[0].ties[0].joint, -room);
            }
        }
    }

private:
    /// The way out for a point inside: straight up, or level in one of several directions. It is the shortest, where
    /// what goes beyond the point's place on its path counts many times over.
    template <class Depth>
    static Plane way_out(const Vec3& point, const Vec3& to_path, Depth depth) {
        constexpr int kDirections = 16;
        constexpr int kHalvings = 8;
        constexpr double kOffPath = 20;
        const auto cost = [&](const Vec3& way, double distance) {
            return distance + kOffPath * std::max(distance - glm::dot(to_path, way), 0.0);
        };
        Plane best{point + kUp * depth(point), kUp};
        double least = cost(kUp, depth(point));
        for (int d = 0; d < kDirections; ++d) {
            const Vec3 level = yaw_rotation(2 * kPi * d / kDirections) * kForward;
            // As far as it can be and still be cheaper.
            double outside = std::min(least, (least + kOffPath * glm::dot(to_path, level)) / (1 + kOffPath));
            if (outside <= 0 || depth(point + level * outside) > 0) continue;
            double inside = 0;
            for (int i = 0; i < kHalvings; ++i)
                (depth(point + level * ((inside + outside) / 2)) > 0 ? inside : outside) = (inside + outside) / 2;
            best = {point + level * outside, level};
            least = cost(level, outside);
        }
        return best;
    }

    const Problem& problem_;
    Ground ground_;
    std::vector<SkinPoint> points_;
    int end_;
    std::vector<Vec3f> path_;
    std::vector<bool> skipped_;
    std::vector<std::vector<Obstacle>> found_;  // By sample.
};

}  // namespace

std::unique_ptr<Term> obstacle_term(const Problem& problem, Ground ground, SkinOnPath skin) {
    return std::make_unique<ObstacleTerm>(problem, std::move(ground), std::move(skin));
}

}  // namespace rigbake
