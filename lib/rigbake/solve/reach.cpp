#include "rigbake/solve/reach.hpp"

#include "rigbake/body/ranges.hpp"
#include "rigbake/maths/two_bone.hpp"

namespace rigbake {
namespace {

/// Goals come from floats, so one this near the animated pose is no change: in limb lengths, and in radians.
constexpr double kUnmoved = 4e-6;

/// What a limb remembers from one frame to the next.
struct LimbSwing {
    Quat turn = kNoRotation;  ///< Of the whole limb, from its animated direction.
    bool lags = false;
    bool started = false;
    double swivel = 0;  ///< To its pole, with whole turns kept.
};

bool is_unturned(const Quat& a, const Quat& b) {
    const Quat difference = glm::dot(a, b) < 0 ? a + b : a - b;
    return glm::dot(difference, difference) < kUnmoved * kUnmoved;
}

/// Turning a limb the short way spins it as its goal passes opposite its animated direction, as a hand's does
/// overhead. There it is turned beforehand, by no faster a twist than `most`.
void steady_swing(PoseEditor& pose, const Limb& limb, const LimbStart& start, const Vec3& goal, double most,
                  LimbSwing& swing) {
    constexpr double kCosineOfOpposite = -0.5;
    const Vec3 root = pose.position(limb.upper);
    const Vec3 line = limb_tip(pose, limb, start) - root;
    const Quat direct = shortest_arc(line, goal - root);
    const bool may_lag = swing.started && (swing.lags || 2 * direct.w * direct.w - 1 < kCosineOfOpposite);
    const Quat continued = may_lag ? shortest_arc(swing.turn * line, goal - root) * swing.turn : direct;
    const double twist = may_lag ? angle_between(direct, continued) : 0;
    swing = {twist > most ? blend(continued, direct, most / twist) : direct, twist > most, true, swing.swivel};
    if (swing.lags) pose.turn(limb.upper, swing.turn);
}

/// From the limb's root to its end when it is folded as far as it can be.
double shortest_extension(Pose& pose, const Limb& limb, const LimbStart& start) {
    const double upper = glm::distance(pose.position(limb.upper), pose.position(limb.lower));
    const double lower = glm::distance(pose.position(limb.lower), start.position);
    const double folded =
        std::sqrt(std::max(upper * upper + lower * lower + 2 * upper * lower * std::cos(kTightestBend), 0.0));
    return limb.folds.empty() ? std::min(folded, start.extension) : 0;
}

/// Swings the knee or elbow about the line from root to end.
void turn_to_pole(PoseEditor& pose, const Limb& limb, const Goal& goal, LimbSwing& swing) {
    // A pole this near the limb's line, in sines, shows no side; nor do bones this nearly straight.
    constexpr double kClearSide = 0.1;
    const Vec3 root = pose.position(limb.upper);
    const Vec3 line = unit_or(pose.position(limb.end) - root, kUp);
    const Vec3 bent = reject(unit_or(pose.position(limb.lower) - root, line), line);
    const Vec3 natural = unit_or(glm::cross(line, pose.rotation(limb.upper) * limb.hinge), Vec3(0));
    const Vec3 side = bent + natural * std::max(kClearSide - glm::length(bent), 0.0);
    const Vec3 wanted = reject(unit_or(goal.pole - root, line), line);
    const double angle = arc_tangent(glm::dot(glm::cross(side, wanted), line), glm::dot(side, wanted));
    const double share = goal.pole_share * smooth_step(glm::length(wanted) / kClearSide);
    swing.swivel = share > 0 ? swing.swivel + wrap_angle(angle - swing.swivel) : 0;
    pose.turn(limb.upper, rotation_about(line, swing.swivel * share));
}

void reach_goal(PoseEditor& pose, const LimbGoals& own, const Goal& goal, const std::optional<JointRange>& range,
                double fps, LimbSwing& swing) {
    const Limb& limb = own.limb;
    LimbStart start = start_limb(pose, limb);
    const bool stays = glm::distance(goal.position, start.position) <= kUnmoved * start.length;
    if (stays && is_unturned(goal.rotation, start.rotation) && goal.pole_share == 0) {
        swing = {kNoRotation, false, true};
        return;
    }
    const Quat animated = pose.local(limb.end).rotation;
    const Vec3 root = pose.position(limb.upper);
    const double distance = std::max(glm::distance(root, goal.position), shortest_extension(pose, limb, start));
    const Extension plain = allowed_extension(std::max(start.extension, goal.extension), start.length, goal.resist);
    const double free = plain.free * (1 + goal.stretch);
    // A limb that pulls the body after it need not straighten past where that is easy.
    const double extension =
        blend(soft_limit(distance, free, plain.limit * (1 + goal.stretch)), std::min(distance, free), goal.pull);
    const Vec3 position = root + unit_or(goal.position - root, kUp) * extension;
    if (goal.stretch > 0 && distance > plain.free && plain.free > 0)
        stretch_limb(pose, limb, start, std::min(distance / plain.free, 1 + goal.stretch));
    steady_swing(pose, limb, start, position, kPi / fps, swing);
    place_limb(pose, limb, start, position, goal.rotation);
    if (goal.pole_share > 0) {
        turn_to_pole(pose, limb, goal, swing);
        pose.orient(limb.end, goal.rotation);
    }
    const Quat reached = pose.local(limb.end).rotation;
    Quat local = range && !own.obeyed ? within(*range, widened(*range, animated), reached) : reached;
    if (goal.carried > 0) local = blend(local, animated, goal.carried);
    if (local != reached) pose.set_local_rotation(limb.end, local);
}

}  // namespace

LimbGoals animated_goals(const Skeleton& skeleton, const Clip& clip, const Limb& limb, Run frames, int toes) {
    LimbGoals result{limb, {}, toes};
    result.goals.reserve(frames.length());
    for_each_pose(skeleton, clip, frames, [&](const PoseBlock& block, int lane, int /*frame*/) {
        result.goals.push_back({block[limb.end].position(lane), renormalised(block[limb.end].rotation(lane)),
                                renormalised(block[toes].rotation(lane))});
        result.goals.back().extension = glm::distance(block[limb.end].position(lane), block[limb.upper].position(lane));
    });
    return result;
}

void reach_goals(const Character& character, Clip& clip, Run frames, const LimbGoals& limb) {
    const std::optional<JointRange> range = range_of(character, limb.limb.end);
    PoseEditor pose(character.skeleton, clip);
    LimbSwing swing;
    for (int f = frames.first; f <= frames.last; ++f) {
        const Goal& goal = limb.goals[f - frames.first];
        pose.seek(f);
        reach_goal(pose, limb, goal, range, clip.fps, swing);
        if (limb.toes != kNoJoint && !is_unturned(goal.toes, pose.rotation(limb.toes)))
            pose.orient(limb.toes, goal.toes);
    }
}

Miss miss_of(const Skeleton& skeleton, const Clip& clip, Run frames, const LimbGoals& limb) {
    Miss worst{Cause::out_of_reach, limb.limb.end, 0, frames.first};
    for_each_pose(skeleton, clip, frames, [&](const PoseBlock& block, int lane, int f) {
        const Goal& goal = limb.goals[f - frames.first];
        const double size = glm::distance(block[limb.limb.end].position(lane), goal.position) * goal.hold;
        if (size > worst.size) worst = {Cause::out_of_reach, limb.limb.end, size, f};
    });
    return worst;
}

}  // namespace rigbake
