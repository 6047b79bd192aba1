#include "rigbake/body/bone_ends.hpp"

#include "rigbake/body/roles/names.hpp"
#include "rigbake/body/skin_weights.hpp"

namespace rigbake {
namespace {

/// Of the way to the far end of the skin: an ankle is a little above its sole.
constexpr double kAnkleShare = 0.92;
/// An end marker that comes less than this share of the way there does not show where its bone ends.
constexpr double kShortMarker = 0.5;

/// For each joint, from it to the vertices that follow it most. World, metres.
std::vector<std::vector<Vec3>> skin_offsets(const Character& character, const std::vector<bool>& wanted) {
    std::vector<std::vector<Vec3>> offsets(wanted.size());
    for (const Mesh& mesh : character.skin->meshes) {
        int holder = mesh.joint;
        while (holder != kNoJoint && !character.skeleton[holder].is_bone) holder = character.skeleton[holder].parent;
        for (std::size_t v = 0; v < mesh.positions.size(); ++v) {
            const int joint = mesh.bones.empty() ? holder : mesh.bones[mesh.influences[v][0].bone].joint;
            if (joint != kNoJoint && wanted[joint])
                offsets[joint].push_back(posed_vertex(mesh, v, character.rest) - character.rest[joint].position);
        }
    }
    return offsets;
}

/// A boot puts the middle of a shin's skin ahead of the bone. So where the bone before it lies along one of its own
/// axes, this one is taken to do the same, if its skin roughly agrees.
Vec3 bone_direction(const Character& character, int joint, const Vec3& to_skin) {
    constexpr double kRoughly = 35 * kDegree;
    constexpr double kOnAxis = 0.1 * kDegree;
    const Affine& above = character.rest[character.skeleton[joint].parent];
    const Vec3 before = glm::conjugate(orientation(above.basis)) * (character.rest[joint].position - above.position);
    const Vec3 size = glm::abs(before);
    const bool on_axis = std::max({size.x, size.y, size.z}) > std::cos(kOnAxis) * glm::length(before);
    const Vec3 along = unit_or(orientation(character.rest[joint].basis) * before, to_skin);
    return on_axis && angle_between(along, to_skin) < kRoughly ? along : to_skin;
}

}  // namespace

std::vector<Joint> find_bone_ends(const Character& character) {
    const Skeleton& skeleton = character.skeleton;
    std::vector<bool> is_last(skeleton.joints.size());
    for (int j = 0; j < skeleton.size(); ++j) {
        const int parent = skeleton[j].parent;
        is_last[j] = skeleton[j].is_bone && parent != kNoJoint;
    }
    std::vector<double> marked(is_last.size(), 0);  // Metres to a bone's farthest end marker.
    const SkinWeights weights = weigh_joints(skeleton, *character.skin);
    for (int j = 0; j < skeleton.size(); ++j) {
        const int parent = skeleton[j].parent;
        if (parent == kNoJoint || (!skeleton[j].is_bone && skeleton[j].has_mesh)) continue;
        is_last[parent] = is_last[parent] && weights.below[j] == 0 && read_joint_name(skeleton[j].name).is_helper &&
                          read_joint_name(skeleton[parent].name).is_limb_bone();
        marked[parent] =
            std::max(marked[parent], glm::distance(character.rest[j].position, character.rest[parent].position));
    }
    const std::vector<std::vector<Vec3>> offsets = skin_offsets(character, is_last);
    double ground = 1e30;
    for (int j = 0; j < skeleton.size(); ++j) {
        for (const Vec3& offset : offsets[j]) ground = std::min(ground, character.rest[j].position.y + offset.y);
    }
    std::vector<Joint> ends;
    for (int j = 0; j < skeleton.size(); ++j) {
        if (offsets[j].empty()) continue;
        Vec3 low = offsets[j][0];
        Vec3 high = low;
        for (const Vec3& offset : offsets[j]) {
            low = glm::min(low, offset);
            high = glm::max(high, offset);
        }
        // Most of a leg may be hidden in the body above its joint. It still ends on the ground.
        const double height = character.rest[j].position.y - ground;
        const bool is_sunk_leg =
            angle_between(low + high, kUp) < kPi / 4 && -low.y > std::max(0.95 * height, high.y / 2);
        const Vec3 along = is_sunk_leg ? -kUp : bone_direction(character, j, unit_or(low + high, -kUp));
        double length = 0;
        for (const Vec3& offset : offsets[j]) length = std::max(length, glm::dot(offset, along));
        const Vec3 local = inverse(character.rest[j]) * (character.rest[j].position + along * (kAnkleShare * length));
        if (kShortMarker * length > marked[j] && std::isfinite(glm::length(local)))
            ends.push_back({skeleton[j].name + (marked[j] > 0 ? "_tip" : "_end"), j, {local}, true});
    }
    return ends;
}

int append_joint(Character& character, Joint joint) {
    character.rest.push_back(character.rest[joint.parent] * to_affine(joint.rest));
    character.skeleton.joints.push_back(std::move(joint));
    return character.skeleton.size() - 1;
}

}  // namespace rigbake
