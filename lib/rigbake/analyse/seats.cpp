#include "rigbake/analyse/seats.hpp"

namespace rigbake {
namespace {

/// Lengths are in legs. Each pair is where a sign of sitting starts to count, and where it counts in full.
struct SeatRules {
    Vec2 thigh_slope{45 * kDegree, 25 * kDegree};  ///< From the level.
    Vec2 behind_feet{0.15, 0.25};                  ///< Of the trunk's middle. A squat keeps that over the feet.
    Vec2 upright{0.2, 0.5};                        ///< The cosine of the trunk's lean.
    Vec2 height{0.12, 0.22};                       ///< Lower, it sits on the ground.
    Vec2 speed{0.7, 0.25};                         ///< Of the hips, a second. Faster, it is falling.
};
constexpr SeatRules kSeat;

double share_in(const Vec2& range, double value) {
    return smooth_step((value - range.x) / (range.y - range.x));
}

Vec3 between_sides(const Character& character, const ShapePose& pose, int Side::*joint) {
    const auto& [left, right] = character.rig.sides;
    return (pose.position(left.*joint) + pose.position(right.*joint)) / 2.0;
}

/// From 0 to 1: how clearly the pose is one that no body could keep on its feet alone.
double sitting_share(const Character& character, const ShapePose& pose) {
    const Vec3 hips = between_sides(character, pose, &Side::upper_leg);
    const Vec3 thighs = between_sides(character, pose, &Side::lower_leg) - hips;
    const double level = share_in(kSeat.thigh_slope, std::abs(elevation_of(thighs)));
    if (level == 0) return 0;
    const Vec3 trunk = between_sides(character, pose, &Side::upper_arm) - hips;
    const Vec3 to_feet = between_sides(character, pose, &Side::foot) - (hips + trunk / 3.0);
    const double behind = glm::dot(to_feet, unit_or(flattened(thighs), Vec3(0))) / character.leg_length;
    return level * share_in(kSeat.behind_feet, behind) * share_in(kSeat.upright, unit_or(trunk, kUp).y);
}

}  // namespace

SkinGap seat_skin(const Character& character, ShapePose& pose, const Plane& plane) {
    // Much of a seat's skin is the thighs'. Theirs is looked for downwards and backwards, since a thigh that slopes is
    // lowest beyond the chair's edge.
    constexpr double kBackwards = 0.5;
    const Vec3 thighs =
        between_sides(character, pose, &Side::lower_leg) - between_sides(character, pose, &Side::upper_leg);
    const Plane leaning{plane.point, glm::normalize(plane.normal + unit_or(flattened(thighs), Vec3(0)) * kBackwards)};
    SkinGap lowest = nearer(pose.lowest({PartKind::hips}, plane));
    for (const int side : {0, 1}) {
        const SkinGap rear = pose.lowest({PartKind::thigh, side}, leaning)[0];
        const double height = glm::dot(rear.point - plane.point, plane.normal);
        if (rear.joint != kNoJoint && height < lowest.distance)
            lowest = {height, rear.point, plane.normal, rear.joint, rear.skin};
    }
    return lowest;
}

std::vector<Contact> find_seats(const Character& character, const Clip& clip, const std::vector<int>& samples,
                                const Floor& floor) {
    if (character.rig.quadruped || !character.rig.has_upper_arms() || samples.size() < 2) return {};
    PoseBlock block(character.skeleton, clip, samples);
    ShapePose pose(character, block);
    std::vector<Vec3> hips;
    std::vector<Touch> touches;
    for (const int frame : samples) {
        pose.seek(static_cast<int>(hips.size()));
        hips.push_back(between_sides(character, pose, &Side::upper_leg) / character.leg_length);
        Touch& touch = touches.emplace_back(Touch{static_cast<float>(sitting_share(character, pose))});
        if (touch.weight == 0) continue;
        const Vec3 point = floor.plane.point + kUp * (floor.drift.empty() ? 0.0 : floor.drift[frame]);
        const double height = seat_skin(character, pose, {point, floor.plane.normal}).distance / character.leg_length;
        touch.place.y = static_cast<float>(height);
        touch.weight *= std::isfinite(height) ? static_cast<float>(share_in(kSeat.height, height)) : 0;
    }
    const int last = static_cast<int>(samples.size()) - 1;
    for (int i = 0; i <= last; ++i) {
        const int before = std::max(i - 1, 0);
        const int after = std::min(i + 1, last);
        const double seconds = clip.time(samples[after]) - clip.time(samples[before]);
        touches[i].weight *=
            static_cast<float>(share_in(kSeat.speed, glm::distance(hips[before], hips[after]) / seconds));
    }
    std::vector<Contact> seats;
    for (const Run& run : find_runs({0, last}, [&](int i) { return touches[i].weight > 0; })) {
        const std::vector<Touch> own(touches.begin() + run.first, touches.begin() + run.last + 1);
        const Touch& surest = *std::ranges::max_element(own, {}, &Touch::weight);
        if (surest.weight > 0.5F) seats.push_back({{PartKind::hips}, std::nullopt, run, surest.place.y, {}, own});
    }
    return seats;
}

}  // namespace rigbake
