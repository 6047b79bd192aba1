#include "rigbake/retarget/extras.hpp"

#include "rigbake/analyse/travel.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/body/skin_weights.hpp"

namespace rigbake {
namespace {

Affine rest_of(const Character& character, int joint) {
    return joint == kNoJoint ? Affine() : character.rest[joint];
}

double size_of(const Affine& world) {
    return std::cbrt(std::abs(glm::determinant(world.basis)));
}

/// The world's view, in the reference pose, of the anatomical axes of the nearest joint above `joint` that has them.
/// `has_axes` says which do.
Quat axes_above(const Character& character, const Anatomy& axes, const std::vector<bool>& has_axes, int joint) {
    for (int j = character.skeleton[joint].parent; j != kNoJoint; j = character.skeleton[j].parent) {
        if (has_axes[j]) return orientation(character.rest[j].basis) * axes[j];
    }
    return yaw_rotation(facing_of(character));
}

std::vector<bool> joints_with_axes(const Character& character) {
    std::vector<bool> has_axes(character.skeleton.joints.size(), false);
    for (const Role& role : roles_of(character.rig)) {
        if (role.name == "root" || role.name == "tail") continue;
        for (const int joint : role.joints) has_axes[joint] = true;
    }
    return has_axes;
}

/// Makes angles continuous, in the turn that comes nearest to no twist at all.
void unwrap_twist(std::vector<double>& angles) {
    unwrap_angles(angles);
    const double first_turn = angles[0] - wrap_angle(angles[0]);
    const auto [low, high] = std::ranges::minmax(angles);
    if (low <= first_turn && high >= first_turn) return;
    const double least = *std::ranges::min_element(angles, {}, [](double a) { return std::abs(wrap_angle(a)); });
    for (double& angle : angles) angle -= least - wrap_angle(least);
}

/// An arm that swings round and round gains twist against the body that no skin has. What is held back is let go
/// again over the rest of each turn.
double held_back(double twist) {
    const double within = std::fmod(twist, 2 * kPi);
    return within * (1 - smooth_step(std::abs(within) / kPi - 1));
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

void spread_twist(const Character& character, Clip& clip) {
    const std::vector<TwistJoint> joints = find_twist_joints(character);
    if (joints.empty()) return;
    const auto axis_of = [&](const TwistJoint& twist) {
        return unit_or(character.rest[twist.bone_end].position - character.rest[twist.bone].position, kUp);
    };
    struct Rests {
        Quat bone;
        Quat neighbour;
        Quat joint;
    };
    const auto neighbour_of = [&](const TwistJoint& twist) {
        return twist.from_end ? twist.bone_end : character.skeleton[twist.bone].parent;
    };
    std::vector<Rests> rests;
    for (const TwistJoint& twist : joints) {
        const auto rest = [&](int joint) { return orientation(rest_of(character, joint).basis); };
        rests.push_back({rest(twist.bone), rest(neighbour_of(twist)), rest(twist.joint)});
    }
    std::vector<std::vector<double>> angles(joints.size());
    PoseEditor pose(character.skeleton, clip);
    const auto bone_turn = [&](std::size_t i) { return pose.rotation(joints[i].bone) * glm::conjugate(rests[i].bone); };
    for (int f = 0; f < clip.frames; ++f) {
        pose.seek(f);
        for (std::size_t i = 0; i < joints.size(); ++i) {
            const Quat relative = glm::conjugate(bone_turn(i)) * pose.rotation(neighbour_of(joints[i])) *
                                  glm::conjugate(rests[i].neighbour);
            const double along = glm::dot(Vec3(relative.x, relative.y, relative.z), axis_of(joints[i]));
            angles[i].push_back(wrap_angle(2 * arc_tangent(along, relative.w)));
        }
    }
    std::ranges::for_each(angles, unwrap_twist);
    for (int f = 0; f < clip.frames; ++f) {
        pose.seek(f);
        for (std::size_t i = 0; i < joints.size(); ++i) {
            const TwistJoint& twist = joints[i];
            const double angle = twist.from_end ? angles[i][f] : held_back(angles[i][f]);
            const Quat end = pose.rotation(twist.bone_end);
            pose.orient(twist.joint,
                        bone_turn(i) * rotation_about(axis_of(twist), angle * twist.share) * rests[i].joint);
            if (is_ancestor(character.skeleton, twist.joint, twist.bone_end)) pose.orient(twist.bone_end, end);
        }
    }
}

void copy_others(const Transfer& transfer, const Clip& clip, const std::vector<OtherPair>& pairs, Clip& result) {
    const Character& source = transfer.source;
    const Character& target = transfer.target;
    const std::vector<bool> in_source = joints_with_axes(source);
    const std::vector<bool> in_target = joints_with_axes(target);
    for (const auto& [from, to] : pairs) {
        const Track& track = clip.tracks[from];
        if (track.empty()) continue;
        const Transform& source_rest = source.skeleton[from].rest;
        const Transform& target_rest = target.skeleton[to].rest;
        const Affine source_parent = rest_of(source, source.skeleton[from].parent);
        const Affine target_parent = rest_of(target, target.skeleton[to].parent);
        const Quat to_target = glm::conjugate(orientation(target_parent.basis)) *
                               axes_above(target, transfer.target_axes, in_target, to) *
                               glm::conjugate(axes_above(source, transfer.source_axes, in_source, from)) *
                               orientation(source_parent.basis);
        const double size = size_of(target_parent);
        for (int f = 0; f < clip.frames; ++f) {
            const Transform now = local_at(source.skeleton, clip, from, f);
            if (!track.rotation.values.empty()) {
                set_rotation(target.skeleton, result, to, f,
                             to_target * now.rotation * glm::conjugate(source_rest.rotation) *
                                 glm::conjugate(to_target) * target_rest.rotation);
            }
            if (!track.translation.values.empty() && size > 0) {
                set_translation(target.skeleton, result, to, f,
                                target_rest.translation + to_target * (now.translation - source_rest.translation) *
                                                              (transfer.scale * size_of(source_parent) / size));
            }
            if (!track.scale.values.empty())
                set_scale(target.skeleton, result, to, f, scaled_like(target_rest.scale, source_rest.scale, now.scale));
        }
    }
}

void keep_skinned_root_near(const Character& character, Clip& clip) {
    constexpr double kLeftBehindLegs = 0.5;
    constexpr double kSmoothingS = 0.6;
    const Skeleton& skeleton = character.skeleton;
    const int root = character.rig.root;
    const int hips = character.rig.hips;
    if (root == kNoJoint || !skeleton[root].is_bone) return;
    const Vec3 at_rest = flattened(character.rest[hips].position - character.rest[root].position);
    std::vector<Vec3> gaps(clip.frames);
    double widest = 0;
    for_each_pose(skeleton, clip, {0, clip.frames - 1}, [&](const PoseBlock& block, int lane, int f) {
        gaps[f] = flattened(block[hips].position(lane) - block[root].position(lane)) - at_rest;
        widest = std::max(widest, glm::length(gaps[f]));
    });
    if (widest < kLeftBehindLegs * character.leg_length || weigh_joints(skeleton, *character.skin).own[root] == 0)
        return;
    gaps = smooth_track(gaps, kSmoothingS * clip.fps, std::nullopt);
    std::vector<int> children = children_of(skeleton, root);
    std::erase_if(children, [&](int j) { return j != hips && !is_ancestor(skeleton, j, hips); });
    PoseEditor pose(skeleton, clip);
    for (int f = 0; f < clip.frames && !children.empty(); ++f) {
        pose.seek(f);
        const Vec3 body = pose.position(children[0]);
        pose.move_to(root, pose.position(root) + gaps[f]);
        pose.move_to(children[0], body);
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
