#include "rigbake/solve/terms/sole.hpp"

#include "rigbake/solve/project.hpp"

namespace rigbake {
namespace {

// For a standard leg.
constexpr double kNegligibleM = 2e-4;
constexpr Firmness kOnSurface{.tolerance = 2e-4, .most_force = 1e4, .negligible = kNegligibleM};
constexpr Firmness kNotUnderSurface{.tolerance = kOnSurface.tolerance, .negligible = kNegligibleM};
constexpr Firmness kAboveSurface{.tolerance = 3e-4, .negligible = kNegligibleM};
/// The front of a sole that is within this of its rear is down too, and is what the foot rises over.
constexpr double kFlatM = 0.003;

constexpr std::size_t kUnknown = 2;

/// The end of a sole that is held down, as the pose before the solve shows it, and how far it is above the other.
struct Anchor {
    std::size_t end = kUnknown;
    double above = 0;
};

class SoleTerm : public Term {
public:
    SoleTerm(const Problem& problem, SoleGoals goals)
        : problem_(problem),
          goals_(std::move(goals)),
          end_(goals_.leg.joints.back()),
          points_(sole_points(problem.character, goals_.leg, goals_.shape)),
          anchors_(problem.samples.size()) {}

    void add_rows(Linearisation& at) override {
        const Groups movers = problem_.freedoms.groups_moving(end_);
        if (!at.any_live(movers)) return;
        const double scale = problem_.character.scale();
        const auto ends = lowest_ends(at.heights(), at.count(), [&](int lane) { return at.frame(lane); });
        for (int lane = 0; lane < at.count(); ++lane) {
            const SoleHeight& goal = goals_.heights[at.frame(lane)];
            if (!at.begin(lane, movers) || goal.surface < 0) continue;
            const auto rising = [&](std::size_t end) {
                const SkinPoint& point = *ends[end].points[lane];
                return at.moving(lane, point, goals_.surfaces[goal.surface].normal, kAllGroups);
            };
            const std::array<double, 2> room{ends[0].heights[lane] - goal.height, ends[1].heights[lane] - goal.height};
            Anchor& anchor = anchors_[at.sample(lane)];
            if (anchor.end == kUnknown)
                anchor =
                    room[1] < room[0] + kFlatM * scale ? Anchor{1, std::max(room[1] - room[0], 0.0)} : Anchor{0, 0};
            const std::size_t down = anchor.end;
            // It may be let go of upwards, but never into the ground.
            const double error = room[down] - anchor.above;
            if (goal.bears) at.require(rising(down), error, (error > 0 ? kOnSurface : kNotUnderSurface).scaled(scale));
            for (std::size_t end = 0; end < room.size(); ++end) {
                if (goal.bears && end == down) continue;
                at.bound(lane, static_cast<int>(end), room[end], kAboveSurface.scaled(scale),
                         [&] { return rising(end); });
            }
        }
    }

    [[nodiscard]] int pinned_end() const override { return end_; }

    void add_remainder(const Clip& solved, EndOffsets& sum) const override {
        const Run frames = problem_.frames();
        std::vector<float> room(solved.frames, 0);
        std::vector<bool> bears(solved.frames, false);
        std::vector<Vec3f> offsets(solved.frames, Vec3f(0));
        PoseBlock block(problem_.character.skeleton, solved);
        ShapeHeights heights(problem_.character, block);
        for (int first = frames.first; first <= frames.last; first += kBlockFrames) {
            const int count = block.load(first, frames.last - first + 1);
            const auto ends = lowest_ends(heights, count, [&](int lane) { return first + lane; });
            for (int lane = 0, f = first; lane < count; ++lane, ++f) {
                const SoleHeight& goal = goals_.heights[f];
                room[f] = HUGE_VALF;
                if (goal.surface < 0) continue;
                const Vec3f normal = goals_.surfaces[goal.surface].normal;
                room[f] = (std::min(ends[0].heights[lane], ends[1].heights[lane]) - goal.height) / normal.y;
                bears[f] = goal.bears;
                // The level move that stops a slide changes the height over a slope.
                room[f] += glm::dot(sum.offsets[f], normal) / normal.y;
                if (goal.bears) offsets[f].y = -room[f];
            }
        }
        fade_offsets(problem_, bears, offsets);
        for (int f = frames.first; f <= frames.last; ++f) sum.offsets[f].y += std::max(offsets[f].y, -room[f]);
    }

private:
    /// The lowest point of the sole's rear and of its front, over each lane's surface. `frame_of` takes a lane.
    template <class FrameOf>
    std::array<LowestSkin, 2> lowest_ends(ShapeHeights& heights, int count, FrameOf frame_of) const {
        const auto surface = [&](int lane) -> const Plane& {
            return goals_.surfaces[std::max(goals_.heights[frame_of(lane)].surface, 0)];
        };
        std::array<LowestSkin, 2> ends;
        // A block at a time for each slope, of which level ground has one.
        for (const Run& lanes :
             split_where({0, count - 1}, [&](int i) { return surface(i).normal != surface(i - 1).normal; })) {
            const Vec3 normal = surface(lanes.first).normal;
            Lanes<double> levels{};
            for (int lane = lanes.first; lane <= lanes.last; ++lane)
                levels[lane] =
                    glm::dot(surface(lane).point + goals_.velocity * (frame_of(lane) / problem_.fps), normal);
            heights.set_plane(normal, levels);
            for (std::size_t end = 0; end < ends.size(); ++end) {
                const LowestSkin lowest = heights.lowest(points_[end]);
                std::copy_n(&lowest.heights[lanes.first], lanes.length(), &ends[end].heights[lanes.first]);
                std::copy_n(&lowest.points[lanes.first], lanes.length(), &ends[end].points[lanes.first]);
            }
        }
        return ends;
    }

    const Problem& problem_;
    SoleGoals goals_;
    int end_;
    std::array<std::vector<SkinPoint>, 2> points_;
    std::vector<Anchor> anchors_;  // By sample.
};

}  // namespace

Vec3 from_sole_axes(const Character& character, int joint, const Quat& to_sole, const Vec3& point) {
    const Affine& rest = character.rest[joint];
    return inverse(rest).basis * (orientation(rest.basis) * to_sole * point);
}

std::array<std::vector<SkinPoint>, 2> sole_points(const Character& character, const Chain& leg,
                                                  const FootShape& shape) {
    const int foot = leg.joints.back();
    const auto map_of = [&](int joint, const Quat& to_sole) {
        const auto column = [&](const Vec3& axis) { return from_sole_axes(character, joint, to_sole, axis); };
        return Mat3(column(kLeft), column(kUp), column(kForward));
    };
    const Mat3 to_foot = map_of(foot, shape.foot_to_sole);
    const Mat3 to_toes = shape.has_toes ? map_of(leg.toes, shape.toes_to_sole) : to_foot;
    std::array<std::vector<SkinPoint>, 2> ends;
    for (const SolePoint& own : shape.sole) {
        const auto on_toes = static_cast<float>(shape.has_toes ? own.toes_weight : 0);
        SkinPoint point;
        point.ties[0] = {foot, 1 - on_toes, to_foot * own.from_ankle};
        point.ties[1] = {leg.toes, on_toes, to_toes * own.from_ball};
        if (on_toes > 0.5F) std::swap(point.ties[0], point.ties[1]);
        ends.at(own.from_ankle.z > (shape.heel.z + shape.ball.z) / 2 ? 1 : 0).push_back(point);
    }
    // A peg has only one end.
    for (std::size_t end = 0; end < ends.size(); ++end) {
        if (ends[end].empty()) ends[end] = ends[1 - end];
    }
    return ends;
}

std::unique_ptr<Term> sole_term(const Problem& problem, SoleGoals goals) {
    return std::make_unique<SoleTerm>(problem, std::move(goals));
}

}  // namespace rigbake
