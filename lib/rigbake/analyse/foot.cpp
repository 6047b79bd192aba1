#include "rigbake/analyse/foot.hpp"

#include "rigbake/anim/pose.hpp"

namespace rigbake {
namespace {

// An adult's foot, in leg lengths or in distances from ankle to ball.
constexpr double kBallAheadLegs = 0.16;
constexpr double kAnkleHeightLegs = 0.09;
constexpr double kBallHeightLegs = 0.02;
constexpr double kHeelBehind = 0.35;
constexpr double kTipAhead = 0.45;

/// The frames on which the foot most likely lies flat: ankle and ball are both near their lowest.
std::vector<const FootPose*> standing_poses(const std::vector<FootPose>& poses, double leg_length) {
    std::vector<double> heights;
    heights.reserve(poses.size());
    for (const FootPose& pose : poses) heights.push_back(pose.ankle.y + pose.ball.y);
    const double limit = percentile(heights, 0.05) + 0.03 * leg_length;
    std::vector<const FootPose*> standing;
    for (std::size_t i = 0; i < poses.size(); ++i) {
        if (heights[i] <= limit) standing.push_back(&poses[i]);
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
    // A clip on tiptoe, or off its feet, shows no flat foot.
    if (character.rest_is_neutral && angle_between(foot_up, to_foot * kUp) > 35 * kDegree) {
        foot_up = to_foot * kUp;
        toes_up = to_toes * kUp;
    }
    const Vec3 to_ball = to_foot * (character.rest[toes].position - character.rest[side.foot].position);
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

void apply_given_points(const FootPoints& points, int side, bool skinned, FootShape& shape) {
    const Vec3 mirror(side == 0 ? 1 : -1, 1, 1);
    if (points.heel) shape.heel = *points.heel * mirror;
    if (points.tip) shape.tip = *points.tip * mirror - shape.ball;
    if (!skinned && points.heel && !points.tip) shape.tip.y = shape.heel.y - shape.ball.y;
    if (!skinned && points.tip && !points.heel) shape.heel.y = shape.tip.y + shape.ball.y;
    if (!skinned) set_plain_sole(shape);
}

}  // namespace

Vec3 pivot_point(const FootShape& shape, const FootPose& pose, Pivot pivot) {
    if (pivot == Pivot::heel) return pose.ankle + pose.foot * shape.heel * pose.size;
    return pivot == Pivot::tip ? pose.ball + pose.toes * shape.tip * pose.size : pose.ball;
}

double lowest_height(const FootShape& shape, const FootPose& pose) {
    if (pose.sole_depth) return pose.ankle.y - *pose.sole_depth;
    const Vec3 foot_up = glm::conjugate(pose.foot) * kUp * pose.size;
    const Vec3 toes_up = glm::conjugate(pose.toes) * kUp * pose.size;
    double lowest = 1e30;
    for (const SolePoint& point : shape.sole) {
        lowest = std::min(lowest, blend(pose.ankle.y + glm::dot(point.from_ankle, foot_up),
                                        pose.ball.y + glm::dot(point.from_ball, toes_up), point.toes_weight));
    }
    return lowest;
}

Vec3 pitch_axis(const Quat& sole) {
    return unit_or(flattened(sole * kLeft), kLeft);
}

double pitch_of(const Quat& sole) {
    const Vec3 forward = sole * kForward;
    return arc_tangent(forward.y, glm::dot(forward, glm::cross(pitch_axis(sole), kUp)));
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

FootJoints read_foot_joints(const Character& character, const Clip& clip, Run frames) {
    FootJoints joints;
    Vec2 rest_sizes(0);
    for (int s = 0; s < 2; ++s) {
        joints[s].reserve(frames.length());
        rest_sizes[s] = std::cbrt(std::abs(glm::determinant(character.rest[character.rig.sides[s].foot].basis)));
    }
    Pose pose(character.skeleton, clip);
    for (int f = frames.first; f <= frames.last; ++f) {
        pose.seek(f);
        for (int s = 0; s < 2; ++s) {
            const Side& side = character.rig.sides[s];
            const int toes = side.toes != kNoJoint ? side.toes : side.foot;
            const Vec3 ball = pose.position(toes);
            const Vec3 ankle = pose.position(side.foot);
            const Vec3 hip = pose.position(side.upper_leg);
            const Vec3 knee = pose.position(side.lower_leg);
            joints[s].push_back({hip, ankle, ball, pose.rotation(side.foot), pose.rotation(toes),
                                 rest_sizes[s] != 0 ? pose.size(side.foot) / rest_sizes[s] : 1,
                                 glm::distance(hip, knee) + glm::distance(knee, ankle)});
        }
    }
    return joints;
}

std::array<FootMotion, 2> read_feet(const Character& character, FootJoints joints, const Quat& to_ground,
                                    const FootPoints& points) {
    std::array<FootMotion, 2> feet;
    std::array<std::vector<const FootPose*>, 2> standing;
    double ball_level = 0;
    for (int s = 0; s < 2; ++s) {
        feet[s].poses = std::move(joints[s]);
        if (to_ground != kNoRotation) {
            for (FootPose& pose : feet[s].poses) turn_foot_pose(pose, to_ground);
        }
        standing[s] = standing_poses(feet[s].poses, character.leg_length);
        ball_level += median_of(standing[s], [](const FootPose& pose) { return pose.ball.y; }) / 2;
    }
    // Toes that stand just above zero show how thick the sole is.
    const bool over_zero = ball_level > -0.01 * character.leg_length && ball_level < 0.05 * character.leg_length;
    const double ball_height = over_zero ? std::max(ball_level, 0.0) : kBallHeightLegs * character.leg_length;
    for (int s = 0; s < 2; ++s) {
        const std::optional<FootShape>& skinned = character.skinned_feet[s];
        FootShape& shape = feet[s].shape =
            skinned ? *skinned : shape_from_skeleton(character, character.rig.sides[s], standing[s], ball_height);
        apply_given_points(points, s, skinned.has_value(), shape);
        for (FootPose& pose : feet[s].poses) {
            pose.foot *= shape.foot_to_sole;
            pose.toes *= shape.toes_to_sole;
            if (!shape.has_toes) pose.ball = pose.ankle + pose.foot * shape.ball * pose.size;
            pose.sole_depth = pose.ankle.y - lowest_height(shape, pose);
        }
    }
    return feet;
}

}  // namespace rigbake
