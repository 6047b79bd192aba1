#include "rigbake/layers/aim/aim_end.hpp"

#include "rigbake/body/limbs.hpp"
#include "rigbake/layers/aim/aim_head.hpp"
#include "rigbake/solve/two_bone.hpp"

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

/// The first arm holds the end; a second one grips it.
void swing_with_arms(PoseEditor& pose, const std::vector<Limb>& arms, int joint, const Vec3& direction,
                     const Vec3& target, double weight) {
    std::vector<LimbStart> starts;
    Vec3 centre(0);
    for (const Limb& arm : arms) {
        starts.push_back(start_limb(pose, arm));
        centre += pose.position(arm.upper) / static_cast<double>(arms.size());
    }
    const Vec3 origin = pose.position(joint);
    const Quat full = turn_ray_onto(centre, origin, direction, target);
    Affine motion = turning_about(centre, blend(kNoRotation, full, weight));
    // An arm that would fall short draws the weapon in, which then has to be aimed again.
    for (int pass = 0; pass < 40; ++pass) {
        Vec3 drawn(0);
        for (std::size_t a = 0; a < arms.size(); ++a) {
            const Vec3 line = motion * starts[a].position + drawn - pose.position(arms[a].upper);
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
        pose.turn(arms[a].upper, blend(kNoRotation, full, weight));
        place_limb(pose, arms[a], starts[a], motion * starts[a].position,
                   glm::quat_cast(motion.basis) * starts[a].rotation);
    }
}

}  // namespace

void aim_end(const AimEnd& end, const Character& character, const TargetPath& path, const std::vector<double>& weights,
             Clip& clip) {
    const int joint = resolve_joint(character, end.joint);
    std::vector<Limb> arms;
    for (int s = 0; s < 2; ++s) {
        const Side& side = character.rig.sides[s];
        const Side& other = character.rig.sides[1 - s];
        if (!side.has_arm() || (side.hand != joint && !is_ancestor(character.skeleton, side.hand, joint))) continue;
        arms = {arm_of(character, clip, side)};
        if (end.grip && other.has_arm()) arms.push_back(arm_of(character, clip, other));
    }
    PoseEditor pose(character.skeleton, clip);
    for (int i = 0; i < path.frames.length(); ++i) {
        pose.seek(path.frames.first + i);
        if (weights[i] == 0) continue;
        const Vec3 direction = end.axis ? unit_or(pose.world(joint).basis * *end.axis, kForward)
                                        : pose.rotation(joint) * face_axes(character, joint) * kForward;
        if (arms.empty()) {
            const Vec3 origin = pose.position(joint);
            pose.turn(joint, blend(kNoRotation, turn_ray_onto(origin, origin, direction, path.points[i]), weights[i]));
        } else {
            swing_with_arms(pose, arms, joint, direction, path.points[i], weights[i]);
        }
    }
}

}  // namespace rigbake
