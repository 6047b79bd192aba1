#include "rigbake/analyse/foot.hpp"

#include <numeric>

#include "rigbake/analyse/flat_foot.hpp"
#include "rigbake/anim/poses.hpp"
#include "rigbake/maths/simd/kernels.hpp"

namespace rigbake {
namespace {

// An adult's foot, in leg lengths or in distances from ankle to ball.
constexpr double kBallAheadLegs = 0.16;
constexpr double kAnkleHeightLegs = 0.09;
constexpr double kBallHeightLegs = 0.02;
constexpr double kHeelBehind = 0.35;
constexpr double kTipAhead = 0.45;

double ankle_plus_ball(const FootPose& pose) {
    return pose.ankle.y + pose.ball.y;
}

/// The indices of the poses that may show a flat foot. If the foot carries the body for a good part of the time that it
/// is down, those in which it kneels or lies are left out: it is lower and stiller then, and not flat.
std::vector<int> weight_bearing_poses(const std::vector<FootPose>& poses, double leg_length) {
    constexpr double kUprightLegs = 0.6;  // From the ankle up to the hip.
    constexpr double kDownLegs = 0.3;
    constexpr double kLeastShare = 0.2;
    // Noise takes some of the poses on the floor far below it, so the lowest does not show where that is.
    constexpr double kFloorShare = 0.25;
    const auto is_upright = [](const FootPose& pose) {
        return pose.hip.y - pose.ankle.y > kUprightLegs * pose.leg_length;
    };
    std::vector<int> counted(poses.size());
    std::iota(counted.begin(), counted.end(), 0);
    std::vector<double> others;
    for (const FootPose& pose : poses) {
        if (!is_upright(pose)) others.push_back(ankle_plus_ball(pose));
    }
    if (others.empty()) return counted;
    const double highest = percentile(std::move(others), kFloorShare) + kDownLegs * leg_length;
    double lead = 0;
    for (const FootPose& pose : poses)
        lead += ankle_plus_ball(pose) < highest ? (is_upright(pose) ? 1 : 0) - kLeastShare : 0;
    if (lead > 0) std::erase_if(counted, [&](int i) { return !is_upright(poses[i]); });
    return counted;
}

/// The poses in which the foot most likely lies flat: it is near its lowest, and turns least. Planting a foot moves it
/// without turning it, so it hardly changes these.
std::vector<const FootPose*> standing_poses(const std::vector<FootPose>& poses, double fps, double leg_length) {
    constexpr double kLowLegs = 0.07;  // Of ankle and ball together.
    // Of the whole clip: the noise of floor work spills into the poses that count, however few those are.
    constexpr double kNoiseShare = 0.05;
    constexpr double kMostNoise = 0.25;  // Of those poses.
    constexpr double kSteadiestShare = 0.4;
    constexpr double kTurnWindowS = 0.04;
    const std::vector<int> counted = weight_bearing_poses(poses, leg_length);
    std::vector<double> heights;
    heights.reserve(counted.size());
    for (const int i : counted) heights.push_back(ankle_plus_ball(poses[i]));
    const double noise = kNoiseShare * (static_cast<double>(poses.size()) / static_cast<double>(counted.size()));
    const double limit = percentile(std::move(heights), std::min(noise, kMostNoise)) + kLowLegs * leg_length;
    const int last = static_cast<int>(poses.size()) - 1;
    const int reach = std::max(1, static_cast<int>(std::lround(kTurnWindowS * fps)));
    std::vector<const FootPose*> low;
    std::vector<double> turns;
    for (const int i : counted) {
        if (ankle_plus_ball(poses[i]) > limit) continue;
        low.push_back(&poses[i]);
        turns.push_back(1 - std::abs(glm::dot(glm::normalize(poses[std::max(i - reach, 0)].foot),
                                              glm::normalize(poses[std::min(i + reach, last)].foot))));
    }
    const double steady = percentile(turns, kSteadiestShare) + 1e-9;
    std::vector<const FootPose*> standing;
    for (std::size_t i = 0; i < low.size(); ++i) {
        if (turns[i] <= steady) standing.push_back(low[i]);
    }
    return standing;
}

template <class Read>
double median_of(const std::vector<const FootPose*>& poses, Read read) {
    std::vector<double> values;
    values.reserve(poses.size());
    for (const FootPose* pose : poses) values.push_back(read(*pose));
    return percentile(std::move(values), 0.5);
}

/// The ground's normal in a joint's axes while the foot stands.
Vec3 standing_up(const std::vector<const FootPose*>& standing, Quat FootPose::*joint) {
    Vec3 up{0};
    for (int c = 0; c < 3; ++c)
        up[c] = median_of(standing, [&](const FootPose& pose) { return (glm::conjugate(pose.*joint) * kUp)[c]; });
    return unit_or(up, kUp);
}

/// `ball_height` is how far the toes joint is above the sole.
FootShape shape_from_skeleton(const Character& character, const Side& side,
                              const std::vector<const FootPose*>& standing, double ball_height) {
    const double leg = character.leg_length;
    FootShape shape;
    shape.has_toes = side.toes != kNoJoint;
    const int toes = shape.has_toes ? side.toes : side.foot;
    const Quat to_foot = glm::conjugate(orientation(character.rest[side.foot].basis));
    const Quat to_toes = glm::conjugate(orientation(character.rest[toes].basis));
    Vec3 foot_up = standing_up(standing, &FootPose::foot);
    Vec3 toes_up = standing_up(standing, &FootPose::toes);
    const Vec3 to_ball = to_foot * (character.rest[toes].position - character.rest[side.foot].position);
    // A clip on tiptoe, or off its feet, shows no flat foot. Nor does every rest pose.
    const bool rest_stands = character.rest_is_neutral || character.rest_source == "mean pose";
    if (rest_stands && angle_between(foot_up, to_foot * kUp) > 35 * kDegree &&
        !stands_flat(character, side, standing, foot_up)) {
        foot_up = to_foot * kUp;
        toes_up = to_toes * kUp;
    }
    const bool points_ahead = glm::length(reject(to_ball, foot_up)) > 0.02 * leg;
    shape.foot_to_sole = sole_axes(points_ahead ? to_ball : to_foot * character.forward, foot_up);
    shape.toes_to_sole = sole_axes(to_toes * glm::conjugate(to_foot) * shape.foot_to_sole * kForward, toes_up);
    shape.ball = shape.has_toes ? glm::conjugate(shape.foot_to_sole) * to_ball
                                : Vec3(0, kBallHeightLegs - kAnkleHeightLegs, kBallAheadLegs) * leg;
    if (!shape.has_toes) ball_height = kBallHeightLegs * leg;

    const double ahead = points_ahead ? shape.ball.z : kBallAheadLegs * leg;
    double toe_length = kTipAhead * ahead;
    for (const int child : children_of(character.skeleton, toes)) {
        const double length = glm::distance(character.rest[child].position, character.rest[toes].position);
        if (shape.has_toes && length > 0.2 * ahead && length < 0.8 * ahead) toe_length = length;
    }
    shape.heel = {0, shape.ball.y - ball_height, -kHeelBehind * ahead};
    shape.tip = {0, -ball_height, toe_length};
    set_plain_sole(shape);
    return shape;
}

void apply_given_points(const FootPoints& points, int side, FootShape& shape) {
    const bool skinned = shape.skinned;
    const Vec3 mirror(side == 0 ? 1 : -1, 1, 1);
    if (points.heel) shape.heel = *points.heel * mirror;
    if (points.tip) shape.tip = *points.tip * mirror - shape.ball;
    if (!skinned && points.heel && !points.tip) shape.tip.y = shape.heel.y - shape.ball.y;
    if (!skinned && points.tip && !points.heel) shape.heel.y = shape.tip.y + shape.ball.y;
    if (!skinned) set_plain_sole(shape);
}

/// The leg as the roles that a foot's shape is read from.
Side as_side(const Chain& leg) {
    Side side;
    side.foot = leg.joints.back();
    side.toes = leg.toes;
    return side;
}

std::optional<FootShape> skinned_shape(const Character& character, const Chain& leg) {
    if (leg.end.kind == PartKind::foot) return character.skinned_feet.at(leg.end.side);
    if (!character.rest_is_neutral) return std::nullopt;
    return foot_from_mesh(character.skeleton, character.rest, *character.skin, as_side(leg), character.forward);
}

/// The poses have their joints' own rotations, and not yet those of sole axes.
std::vector<FootMotion> read_joints_of(const Character& character, const Clip& clip, const std::vector<Chain>& legs,
                                       Run frames) {
    std::vector<FootMotion> feet(legs.size());
    std::vector<double> rest_sizes;
    for (std::size_t k = 0; k < legs.size(); ++k) {
        feet[k].part = legs[k].end;
        feet[k].poses.reserve(frames.length());
        rest_sizes.push_back(std::cbrt(std::abs(glm::determinant(character.rest[legs[k].joints.back()].basis))));
    }
    for_each_pose(character.skeleton, clip, frames, [&](const PoseBlock& block, int lane, int /*frame*/) {
        for (std::size_t k = 0; k < legs.size(); ++k) {
            const std::vector<int>& chain = legs[k].joints;
            const JointBlock& foot = block[chain.back()];
            const JointBlock& toes = legs[k].toes != kNoJoint ? block[legs[k].toes] : foot;
            FootPose& pose = feet[k].poses.emplace_back(FootPose{
                block[chain.front()].position(lane), foot.position(lane), toes.position(lane), foot.rotation(lane),
                toes.rotation(lane), rest_sizes[k] != 0 ? std::abs(foot.scale[lane]) / rest_sizes[k] : 1});
            for (std::size_t n = 1; n < chain.size(); ++n)
                pose.leg_length += glm::distance(block[chain[n - 1]].position(lane), block[chain[n]].position(lane));
            pose.extension = glm::distance(pose.hip, pose.ankle);
        }
    });
    return feet;
}

/// Nothing in a skeleton shows how thick a front paw is, but it stands on the hind paws' floor.
void stand_on_hind_floor(const FootMotion& left, const FootMotion& right, double leg_length, FootMotion& front) {
    const auto low_level = [](const FootMotion& foot) {
        std::vector<double> heights;
        for (const FootPose& pose : foot.poses) heights.push_back(lowest_height(foot.shape, pose));
        return percentile(std::move(heights), 0.25);
    };
    const double thicker = low_level(front) - (low_level(left) + low_level(right)) / 2;
    if (std::abs(thicker) > leg_length / 4) return;  // It is held up.
    front.shape.heel.y -= thicker;
    front.shape.tip.y -= thicker;
    set_plain_sole(front.shape);
    for (FootPose& pose : front.poses) pose.sole_depth.reset();
    measure_sole_depths(front);
}

std::vector<FootMotion> read_legs(const Character& character, const Clip& clip, const std::vector<Chain>& legs,
                                  Run frames, const FootPoints& points) {
    std::vector<FootMotion> feet = read_joints_of(character, clip, legs, frames);
    std::vector<std::optional<FootShape>> skinned;
    std::vector<std::vector<const FootPose*>> standing(legs.size());
    double ball_level = 0;
    for (std::size_t k = 0; k < legs.size(); ++k) {
        if (skinned.emplace_back(skinned_shape(character, legs[k]))) continue;
        standing[k] = standing_poses(feet[k].poses, clip.fps, character.leg_length);
        if (k < 2) ball_level += median_of(standing[k], [](const FootPose& pose) { return pose.ball.y; });
    }
    ball_level /= static_cast<double>(std::min<std::size_t>(legs.size(), 2));
    // Toes that stand just above zero show how thick the sole is.
    const bool over_zero = ball_level > -0.01 * character.leg_length && ball_level < 0.05 * character.leg_length;
    const double ball_height = over_zero ? std::max(ball_level, 0.0) : kBallHeightLegs * character.leg_length;
    for (std::size_t k = 0; k < legs.size(); ++k) {
        FootShape& shape = feet[k].shape =
            skinned[k] ? *skinned[k] : shape_from_skeleton(character, as_side(legs[k]), standing[k], ball_height);
        apply_given_points(points, legs[k].end.side, shape);
        for (FootPose& pose : feet[k].poses) {
            pose.foot = renormalised(pose.foot * shape.foot_to_sole);
            pose.toes = renormalised(pose.toes * shape.toes_to_sole);
            if (!shape.has_toes) pose.ball = pose.ankle + pose.foot * shape.ball * pose.size;
        }
        measure_sole_depths(feet[k]);
        if (k >= 2 && !skinned[k]) stand_on_hind_floor(feet[0], feet[1], character.leg_length, feet[k]);
    }
    return feet;
}

}  // namespace

Vec3 sole_point(const SolePoint& point, const FootPose& pose) {
    return blend(pose.ankle + pose.foot * point.from_ankle * pose.size,
                 pose.ball + pose.toes * point.from_ball * pose.size, point.toes_weight);
}

Vec3 pivot_point(const FootShape& shape, const FootPose& pose, Pivot pivot) {
    if (pivot == Pivot::heel) return pose.ankle + pose.foot * shape.heel * pose.size;
    return pivot == Pivot::tip ? pose.ball + pose.toes * shape.tip * pose.size : pose.ball;
}

double lowest_height(const FootShape& shape, const FootPose& pose) {
    if (pose.sole_depth) return pose.ankle.y - *pose.sole_depth;
    const Vec3 foot_up = up_of(glm::conjugate(pose.foot)) * pose.size;
    const Vec3 toes_up = up_of(glm::conjugate(pose.toes)) * pose.size;
    double lowest = 1e30;
    for (const SolePoint& point : shape.sole) {
        lowest = std::min(lowest, blend(pose.ankle.y + glm::dot(point.from_ankle, foot_up),
                                        pose.ball.y + glm::dot(point.from_ball, toes_up), point.toes_weight));
    }
    return lowest;
}

Vec3 pitch_axis(const Quat& sole) {
    return unit_or(flattened(left_of(sole)), kLeft);
}

double pitch_of(const Quat& sole) {
    const Vec3 forward = forward_of(sole);
    const Vec3 axis = pitch_axis(sole);
    return arc_tangent(forward.y, forward.z * axis.x - forward.x * axis.z);
}

void measure_sole_depths(FootMotion& foot) {
    std::vector<SoleRow> sole;
    sole.reserve(foot.shape.sole.size());
    for (const SolePoint& point : foot.shape.sole) {
        sole.push_back({point.from_ankle * (1 - point.toes_weight), point.from_ball * point.toes_weight,
                        static_cast<float>(point.toes_weight)});
    }
    FootBlock block;
    Lanes<FootPose*> poses{};
    Lanes<float> heights{};
    for (auto next = foot.poses.begin(); next != foot.poses.end();) {
        int count = 0;
        for (; count < kBlockFrames && next != foot.poses.end(); ++next) {
            if (next->sole_depth) continue;
            block.foot_up.set(count, up_of(glm::conjugate(next->foot)) * next->size);
            block.toes_up.set(count, up_of(glm::conjugate(next->toes)) * next->size);
            block.ball_rise[count] = static_cast<float>(next->ball.y - next->ankle.y);
            poses[count++] = &*next;
        }
        kernels().lowest_sole(sole, block, count, heights);
        for (int lane = 0; lane < count; ++lane) poses[lane]->sole_depth = -heights[lane];
    }
}

void pitch_foot(FootPose& pose, double angle) {
    if (angle == 0) return;
    const Quat turn = rotation_about(pitch_axis(pose.foot), -angle);
    pose.ball = pose.ankle + turn * (pose.ball - pose.ankle);
    pose.foot = turn * pose.foot;
    pose.toes = turn * pose.toes;
    pose.sole_depth.reset();
}

void turn_foot_pose(FootPose& pose, const Quat& turn) {
    for (Vec3* point : {&pose.hip, &pose.ankle, &pose.ball}) *point = turn * *point;
    pose.foot = turn * pose.foot;
    pose.toes = turn * pose.toes;
    if (turn.x != 0 || turn.z != 0) pose.sole_depth.reset();
}

void pitch_toes(FootPose& pose, double angle) {
    if (angle == 0) return;
    pose.toes = rotation_about(pitch_axis(pose.toes), -angle) * pose.toes;
    pose.sole_depth.reset();
}

void move_foot(FootPose& pose, const Vec3& offset) {
    pose.ankle += offset;
    pose.ball += offset;
}

FootMotion read_foot(const Character& character, const Clip& clip, const Chain& leg, Run frames) {
    return std::move(read_legs(character, clip, {leg}, frames, {})[0]);
}

std::vector<FootMotion> read_feet(const Character& character, const Clip& clip, Run frames, const FootPoints& points) {
    return read_legs(character, clip, legs_of(character), frames, points);
}

}  // namespace rigbake
