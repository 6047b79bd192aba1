#include "rigbake/body/rest_pose.hpp"

#include <unordered_map>

#include "rigbake/anim/pose.hpp"
#include "rigbake/body/skin_weights.hpp"

namespace rigbake {
namespace {

/// Without a namespace, which differs between a character and its clips more often than not.
std::string_view bare_name(const Joint& joint) {
    return std::string_view(joint.name).substr(joint.name.rfind(':') + 1);
}

bool is_identity(const Affine& a) {
    return glm::length(a.position) < 1e-9 && angle_between(orientation(a.basis), kNoRotation) < 1e-6;
}

bool is_squashed(const Vec3& scale) {
    constexpr double kSeenShare = 0.01;
    const Vec3 size = glm::abs(scale);
    return std::min({size.x, size.y, size.z}) < (1 - kSeenShare) * std::max({size.x, size.y, size.z});
}

}  // namespace

std::optional<std::vector<Affine>> bind_pose(const Skeleton& skeleton, const Model& model) {
    const auto largest = std::max_element(model.meshes.begin(), model.meshes.end(), [](const Mesh& a, const Mesh& b) {
        return std::pair(a.bones.size(), a.influences.size()) < std::pair(b.bones.size(), b.influences.size());
    });
    if (largest == model.meshes.end() || largest->bones.empty()) return std::nullopt;
    std::vector<std::optional<Affine>> bound(skeleton.joints.size());
    // Exporters leave an identity matrix on a joint that has no weights.
    const SkinWeights weights = weigh_joints(skeleton, model);
    const auto is_bound = [&](const SkinBone& bone) {
        return weights.own[bone.joint] > 0 || !is_identity(bone.inverse_bind);
    };
    for (const SkinBone& bone : largest->bones) {
        if (is_bound(bone)) bound[bone.joint] = inverse(bone.inverse_bind);
    }
    // Other skins add their bones, through one that they share.
    for (const Mesh& mesh : model.meshes) {
        const auto shared = std::find_if(mesh.bones.begin(), mesh.bones.end(),
                                         [&](const SkinBone& bone) { return bound[bone.joint] && is_bound(bone); });
        const Affine to_common =
            shared == mesh.bones.end() ? Affine() : bound[shared->joint].value_or(Affine()) * shared->inverse_bind;
        for (const SkinBone& bone : mesh.bones) {
            if (!bound[bone.joint] && is_bound(bone)) bound[bone.joint] = to_common * inverse(bone.inverse_bind);
        }
    }
    // An unbound bone lies where its bound child has it, if there is no bound one above to follow.
    std::vector<bool> under_bound(bound.size(), false);
    for (int j = 0; j < skeleton.size(); ++j) {
        const int parent = skeleton[j].parent;
        under_bound[j] = parent != kNoJoint && (under_bound[parent] || bound[parent]);
    }
    for (int j = skeleton.size(); j-- > 0;) {
        const int parent = skeleton[j].parent;
        if (parent != kNoJoint && !under_bound[j] && skeleton[parent].is_bone && bound[j])
            bound[parent] = bound[j].value_or(Affine()) * inverse(to_affine(skeleton[j].rest));
    }
    std::vector<Affine> pose;
    for (int j = 0; j < skeleton.size(); ++j) {
        const Affine parent = skeleton[j].parent == kNoJoint ? Affine() : pose[skeleton[j].parent];
        pose.push_back(bound[j].value_or(parent * to_affine(skeleton[j].rest)));
    }
    return pose;
}

Vec3 across_body(const std::vector<Affine>& pose, const Rig& rig) {
    int Side::*const top = rig.has_legs() ? &Side::upper_leg : &Side::upper_arm;
    return pose[rig.sides[0].*top].position - pose[rig.sides[1].*top].position;
}

Vec3 up_body(const std::vector<Affine>& pose, const Rig& rig) {
    if (rig.has_legs()) return middle_of(pose, rig, &Side::upper_leg) - middle_of(pose, rig, &Side::foot);
    return (rig.head != kNoJoint ? pose[rig.head].position : middle_of(pose, rig, &Side::upper_arm)) -
           pose[rig.hips].position;
}

std::vector<Affine> stand_like(std::vector<Affine> bind, const std::vector<Affine>& posed, const Rig& rig) {
    const Side& left = rig.sides[0];
    // A trunk may be squashed, but keeps its volume.
    const auto size_in = [&](const std::vector<Affine>& pose) {
        return rig.has_legs() ? glm::distance(pose[left.upper_leg].position, pose[left.lower_leg].position)
                              : std::cbrt(std::abs(glm::determinant(pose[rig.hips].basis)));
    };
    const Vec3 up = up_body(bind, rig);
    const Vec3 size = glm::abs(up);
    const int axis = size.y >= std::max(size.x, size.z) ? 1 : (size.z >= size.x ? 2 : 0);
    Vec3 up_axis(0);
    up_axis[axis] = up[axis];
    Quat turn = shortest_arc(up_axis, kUp);
    // A mesh may be modelled facing any axis. If the nodes turn it to the usual +Z, so is its bind pose turned.
    const auto quarters = [](const Vec3& across) {
        return std::round(heading_of(glm::cross(across, kUp)) / (kPi / 2));
    };
    if (quarters(across_body(posed, rig)) == 0)
        turn = yaw_rotation(-quarters(turn * across_body(bind, rig)) * kPi / 2) * turn;
    const Affine stand{glm::mat3_cast(turn) * (size_in(bind) > 0 ? size_in(posed) / size_in(bind) : 1), Vec3(0)};
    for (Affine& joint : bind) joint = stand * joint;
    return bind;
}

std::vector<Affine> align_at(std::vector<Affine> bind, const std::vector<Affine>& posed, int anchor) {
    const Affine to_world = posed[anchor] * inverse(bind[anchor]);
    for (Affine& joint : bind) joint = to_world * joint;
    return bind;
}

std::vector<int> find_namesakes(const Skeleton& skeleton, const Skeleton& other) {
    std::unordered_map<std::string_view, int> by_name;
    for (int j = 0; j < other.size(); ++j) by_name.emplace(bare_name(other[j]), j);
    std::vector<int> namesakes;
    for (const Joint& joint : skeleton.joints) {
        const auto found = by_name.find(bare_name(joint));
        namesakes.push_back(joint.name.empty() || found == by_name.end() ? kNoJoint : found->second);
    }
    return namesakes;
}

int find_namesake(const Skeleton& skeleton, const Joint& joint) {
    const auto same = [&](const Joint& other) { return !joint.name.empty() && bare_name(other) == bare_name(joint); };
    const auto found = std::find_if(skeleton.joints.begin(), skeleton.joints.end(), same);
    return found == skeleton.joints.end() ? kNoJoint : static_cast<int>(found - skeleton.joints.begin());
}

std::vector<Affine> borrow_pose(const Skeleton& skeleton, const Skeleton& other,
                                const std::vector<Affine>& other_pose) {
    std::vector<Affine> pose;
    std::vector<bool> under_bone;
    const std::vector<int> namesakes = find_namesakes(skeleton, other);
    for (const Joint& joint : skeleton.joints) {
        const bool top = joint.parent == kNoJoint;
        Affine world = (top ? Affine() : pose[joint.parent]) * to_affine(joint.rest);
        const bool first_bone = joint.is_bone && (top || !under_bone[joint.parent]);
        if (const int namesake = namesakes[pose.size()]; namesake != kNoJoint) {
            const Affine& borrowed = other_pose[namesake];
            world.basis =
                glm::mat3_cast(orientation(borrowed.basis) * glm::conjugate(orientation(world.basis))) * world.basis;
            if (first_bone) world.position = borrowed.position;
        }
        pose.push_back(world);
        under_bone.push_back(joint.is_bone || (!top && under_bone[joint.parent]));
    }
    return pose;
}

bool is_neutral(const std::vector<Affine>& pose, const Rig& rig, double tolerance) {
    return stands_evenly(pose, rig, (rig.quadruped ? 30 : 15) * kDegree + tolerance, tolerance);
}

bool bones_mirror(const std::vector<Affine>& pose, const Rig& rig, int Side::*from, int Side::*to, double tolerance) {
    const auto& [left, right] = rig.sides;
    if (std::min({left.*from, left.*to, right.*from, right.*to}) == kNoJoint) return true;
    const Vec3 across = unit_or(flattened(across_body(pose, rig)), kLeft);
    const Vec3 a = pose[left.*to].position - pose[left.*from].position;
    const Vec3 b = pose[right.*to].position - pose[right.*from].position;
    return angle_between(a - across * (2 * glm::dot(a, across)), b) <= tolerance;
}

bool stands_evenly(const std::vector<Affine>& pose, const Rig& rig, double lean, double tolerance) {
    if (!rig.has_legs()) return true;
    const auto mirror = [&](int Side::*from, int Side::*to) { return bones_mirror(pose, rig, from, to, tolerance); };
    return angle_between(up_body(pose, rig), kUp) <= lean && mirror(&Side::upper_leg, &Side::lower_leg) &&
           mirror(&Side::lower_leg, &Side::foot) && mirror(&Side::upper_arm, &Side::lower_arm) &&
           mirror(&Side::lower_arm, &Side::hand);
}

Clip reference_clip(const Character& character) {
    Clip clip = make_clip("", 0, 30, character.skeleton.size());
    PoseEditor pose(character.skeleton, clip);
    for (int j = 0; j < character.skeleton.size(); ++j) {
        // A part of a prop that is scaled unevenly would be sheared by any other rotation than its own.
        if (const int parent = character.skeleton[j].parent; parent != kNoJoint && !character.skeleton[j].is_bone &&
                                                             character.skeleton[parent].has_mesh &&
                                                             is_squashed(character.skeleton[parent].rest.scale))
            continue;
        // The nodes may hold a frame in which the body is squashed.
        if (const Joint& joint = character.skeleton[j]; joint.parent != kNoJoint && is_squashed(joint.rest.scale)) {
            const Vec3 own = decompose(inverse(character.rest[joint.parent]) * character.rest[j]).scale;
            if (!is_squashed(own) && std::min({own.x, own.y, own.z}) > 0) pose.set_local_scale(j, own);
        }
        pose.restore(j, character.rest[j]);
    }
    return clip;
}

}  // namespace rigbake
