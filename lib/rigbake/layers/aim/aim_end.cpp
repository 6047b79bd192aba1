#include "rigbake/layers/aim/aim_end.hpp"

#include "rigbake/layers/aim/aim_angles.hpp"
#include "rigbake/layers/aim/aim_head.hpp"
#include "rigbake/maths/two_bone.hpp"
#include "rigbake/solve/reach.hpp"

namespace rigbake {
namespace {

/// The turn about `centre` that makes the ray from `origin` along `direction` (of unit length) pass through `target`.
Quat turn_ray_onto(const Vec3& centre, const Vec3& origin, const Vec3& direction, const Vec3& target) {
    // The point of the ray that is as far from the centre as the target is has to go there.
    const Vec3 beside = reject(origin - centre, direction);
    const Vec3 to_target = target - centre;
    const Vec3 on_ray =
        beside + direction * std::sqrt(std::max(glm::dot(to_target, to_target) - glm::dot(beside, beside), 0.0));
    // Yaw and pitch, rather than the shortest arc, so that a weapon is not canted.
    const Quat yaw = yaw_rotation(wrap_angle(heading_of(to_target) - heading_of(on_ray)) *
                                  smooth_step(std::min(glm::length(flattened(unit_or(on_ray, kUp))),
                                                       glm::length(flattened(unit_or(to_target, kUp)))) /
                                              0.3));
    return shortest_arc(yaw * on_ray, to_target) * yaw;
}

Affine turning_about(const Vec3& centre, const Quat& turn) {
    return {glm::mat3_cast(turn), centre - turn * centre};
}

/// The side whose hand is or carries `joint`, or kNoSide.
int holding_side(const Character& character, int joint) {
    for (const int s : {0, 1}) {
        const Side& side = character.rig.sides[s];
        if (side.has_arm() && (side.hand == joint || is_ancestor(character.skeleton, side.hand, joint))) return s;
    }
    return kNoSide;
}

/// The direction nearest to them all, by Weiszfeld's method, so that a recoil or a reload does not draw it aside.
Vec3 median_direction(const std::vector<Vec3>& directions) {
    constexpr int kRounds = 12;
    Vec3 median(0);
    for (int round = 0; round < kRounds; ++round) {
        Vec3 sum(0);
        for (const Vec3& direction : directions) sum += direction / std::max(glm::distance(direction, median), kDegree);
        median = unit_or(sum, directions.front());
    }
    return median;
}

/// What the end swings about: the middle of the shoulders, or itself.
Vec3 swing_centre(Pose& pose, const std::vector<LimbGoals>& arms, int joint) {
    Vec3 centre(0);
    for (const LimbGoals& arm : arms) centre += pose.position(arm.limb.upper) / static_cast<double>(arms.size());
    return arms.empty() ? pose.position(joint) : centre;
}

/// Adds this frame's goal to each arm, and turns it about its shoulder so that its elbow swings along.
void swing_arms(PoseEditor& pose, std::vector<LimbGoals>& arms, int joint, const Quat& turn, const Vec3& target) {
    constexpr int kMostPasses = 40;
    std::array<LimbStart, 2> starts;
    for (std::size_t a = 0; a < arms.size(); ++a) starts[a] = start_limb(pose, arms[a].limb);
    const Vec3 origin = pose.position(joint);
    Affine motion = turning_about(swing_centre(pose, arms, joint), turn);
    // An arm that would fall short draws the weapon in, which then has to be aimed again.
    for (int pass = 0; pass < kMostPasses; ++pass) {
        Vec3 drawn(0);
        for (std::size_t a = 0; a < arms.size(); ++a) {
            const Vec3 line = motion * starts[a].position + drawn - pose.position(arms[a].limb.upper);
            drawn -=
                unit_or(line, kUp) *
                std::max(glm::length(line) - allowed_extension(starts[a].extension, starts[a].length, 0).free, 0.0);
        }
        if (glm::length(drawn) < 1e-7 * starts[0].length) break;
        const Vec3 before = target - motion * origin;
        motion.position += drawn;
        motion = turning_about(motion * origin, shortest_arc(before, target - motion * origin)) * motion;
    }
    for (std::size_t a = 0; a < arms.size(); ++a) {
        const Limb& arm = arms[a].limb;
        arms[a].goals.push_back({motion * starts[a].position, glm::quat_cast(motion.basis) * starts[a].rotation});
        if (turn == kNoRotation) continue;
        pose.turn(arm.upper, turn);
    }
}

}  // namespace

Vec3 find_end_axis(const AimEnd& end, const Character& character, const BakedClip& baked,
                   const std::vector<Stance>& stances) {
    // A prop that the clip holds within this of its rest axis was modelled along that axis, which is the exact one.
    constexpr double kModelledAhead = 30 * kDegree;
    if (end.axis) return *end.axis;
    const int joint = resolve_joint(character, end.joint);
    const Vec3 at_rest = unit_or(inverse(character.rest[joint]).basis * character.forward, kForward);
    const int side = holding_side(character, joint);
    if (side == kNoSide) return at_rest;
    std::vector<Vec3> ahead;
    Pose pose(character.skeleton, baked.clip);
    for (int f = baked.timeline.first; f < baked.clip.frames; ++f) {
        pose.seek(f);
        ahead.push_back(
            unit_or(inverse(pose.world(joint)).basis * (yaw_rotation(stances[f].heading) * kForward), kForward));
    }
    const Vec3 held = median_direction(ahead);
    return joint != character.rig.sides[side].hand && angle_between(held, at_rest) < kModelledAhead ? at_rest : held;
}

int gripping_side(const Character& character, int end) {
    const int side = holding_side(character, end);
    return side != kNoSide && character.rig.sides.at(1 - side).has_arm() ? side : kNoSide;
}

void aim_end(const AimEnd& end, const Vec3& axis, const Character& character, const TargetPath& path,
             const std::vector<double>& weights, Clip& clip) {
    const int joint = resolve_joint(character, end.joint);
    std::vector<LimbGoals> arms;
    if (const int side = holding_side(character, joint); side != kNoSide) {
        for (const int s : {side, 1 - side}) {
            const std::optional<Chain> arm = limb_chain(character, {PartKind::hand, s});
            if (arm && (s == side || end.grip)) arms.push_back({limb_of(character, clip, *arm), {}});
        }
    }
    PoseEditor pose(character.skeleton, clip);
    const auto direction = [&] { return unit_or(pose.world(joint).basis * axis, kForward); };
    std::vector<Quat> turns;
    for (int i = 0; i < path.frames.length(); ++i) {
        pose.seek(path.frames.first + i);
        turns.push_back(
            turn_ray_onto(swing_centre(pose, arms, joint), pose.position(joint), direction(), path.points[i]));
    }
    turns = partial_turns(turns, weights, path.facings, path.times, path.loops);
    for (int i = 0; i < path.frames.length(); ++i) {
        pose.seek(path.frames.first + i);
        if (!arms.empty()) {
            swing_arms(pose, arms, joint, turns[i], path.points[i]);
        } else if (turns[i] != kNoRotation) {
            pose.turn(joint, turns[i]);
        }
    }
    for (const LimbGoals& arm : arms) reach_goals(character, clip, path.frames, arm);
}

}  // namespace rigbake
