#include "rigbake/retarget/extras.hpp"

#include "rigbake/base/text.hpp"

namespace rigbake {
namespace {

Affine rest_of(const Character& character, int joint) {
    return joint == kNoJoint ? Affine() : character.rest[joint];
}

double size_of(const Affine& world) {
    return std::cbrt(std::abs(glm::determinant(world.basis)));
}

}  // namespace

Quat turn_from_rest(Pose& pose, const Character& character, int joint) {
    return pose.rotation(joint) * glm::conjugate(orientation(rest_of(character, joint).basis));
}

Vec3 scaled_like(const Vec3& rest, const Vec3& other_rest, const Vec3& other_now) {
    Vec3 scale = other_now;
    for (int c = 0; c < 3; ++c) scale[c] *= other_rest[c] != 0 ? rest[c] / other_rest[c] : 1;
    return scale;
}

void spread_twist(PoseEditor& pose, const Character& character, const std::vector<TwistJoint>& joints,
                  std::vector<double>& twists) {
    twists.resize(joints.size(), 0);
    for (std::size_t i = 0; i < joints.size(); ++i) {
        const TwistJoint& twist = joints[i];
        const Quat bone = turn_from_rest(pose, character, twist.bone);
        const int neighbour = twist.from_end ? twist.bone_end : character.skeleton[twist.bone].parent;
        const Quat relative = glm::conjugate(bone) * turn_from_rest(pose, character, neighbour);
        const Vec3 axis = unit_or(character.rest[twist.bone_end].position - character.rest[twist.bone].position, kUp);
        const double angle =
            wrap_angle(2 * arc_tangent(glm::dot(Vec3(relative.x, relative.y, relative.z), axis), relative.w));
        const double continued = twists[i] + wrap_angle(angle - twists[i]);
        twists[i] = std::abs(continued) < 1.5 * kPi ? continued : angle;
        const Quat end = pose.rotation(twist.bone_end);
        pose.orient(twist.joint, bone * rotation_about(axis, twists[i] * twist.share) *
                                     orientation(character.rest[twist.joint].basis));
        if (is_ancestor(character.skeleton, twist.joint, twist.bone_end)) pose.orient(twist.bone_end, end);
    }
}

void copy_others(const Character& source, const Clip& clip, const Character& target,
                 const std::vector<OtherPair>& pairs, const Quat& turn, double scale, PoseEditor& pose) {
    for (const auto& [from, to] : pairs) {
        const Track& track = clip.tracks[from];
        if (track.empty()) continue;
        const Transform now = local_at(source.skeleton, clip, from, pose.frame());
        const Transform& source_rest = source.skeleton[from].rest;
        const Transform& target_rest = target.skeleton[to].rest;
        const Affine source_parent = rest_of(source, source.skeleton[from].parent);
        const Affine target_parent = rest_of(target, target.skeleton[to].parent);
        // Joints that rest alike have the same axes, even under a T-pose and an A-pose. Others are compared in the
        // world.
        const bool alike = angle_between(source_rest.rotation, target_rest.rotation) < 10 * kDegree &&
                           angle_between(source_rest.translation, target_rest.translation) < 20 * kDegree;
        const Quat to_target =
            alike ? kNoRotation
                  : glm::conjugate(orientation(target_parent.basis)) * turn * orientation(source_parent.basis);
        if (!track.rotation.values.empty()) {
            pose.set_local_rotation(to, to_target * now.rotation * glm::conjugate(source_rest.rotation) *
                                            glm::conjugate(to_target) * target_rest.rotation);
        }
        if (!track.translation.values.empty() && size_of(target_parent) > 0) {
            pose.set_local_translation(
                to, target_rest.translation + to_target * (now.translation - source_rest.translation) *
                                                  (scale * size_of(source_parent) / size_of(target_parent)));
        }
        if (!track.scale.values.empty())
            pose.set_local_scale(to, scaled_like(target_rest.scale, source_rest.scale, now.scale));
    }
}

void apply_offsets(PoseEditor& pose, const Character& character, const std::vector<std::pair<int, Quat>>& offsets) {
    const Rig& rig = character.rig;
    for (const auto& [joint, rotation] : offsets) {
        // The axes go with the chest, or with the hips for what is not above it.
        const int chest = rig.spine.empty() || !is_ancestor(character.skeleton, rig.spine.back(), joint)
                              ? rig.hips
                              : rig.spine.back();
        const Quat axes = turn_from_rest(pose, character, chest) * yaw_rotation(heading_of(character.forward));
        pose.turn(joint, axes * rotation * glm::conjugate(axes));
    }
}

void follow_with_ik_joints(const Character& character, Clip& clip) {
    const auto& [left, right] = character.rig.sides;
    const std::map<std::string, int> ends{{"ik_foot_l", left.foot},
                                          {"ik_foot_r", right.foot},
                                          {"ik_hand_l", left.hand},
                                          {"ik_hand_r", right.hand},
                                          {"ik_hand_gun", right.hand}};
    PoseEditor pose(character.skeleton, clip);
    for (int j = 0; j < character.skeleton.size(); ++j) {
        const std::string& name = character.skeleton[j].name;
        const auto end = ends.find(lower_case(name.substr(name.rfind(':') + 1)));
        if (end == ends.end() || end->second == kNoJoint) continue;
        const Affine offset = inverse(character.rest[end->second]) * character.rest[j];
        for (int f = 0; f < clip.frames; ++f) {
            pose.seek(f);
            pose.restore(j, pose.world(end->second) * offset);
        }
    }
}

}  // namespace rigbake
