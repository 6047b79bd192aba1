#include "rigbake/body/roles/skinned_bones.hpp"

namespace rigbake {

std::vector<SkinnedBone> skinned_bones(const Character& character, const SkinWeights& weights) {
    std::vector<SkinnedBone> bones(character.rest.size());
    for (const Mesh& mesh : character.skin->meshes) {
        int holder = mesh.joint;
        while (holder != kNoJoint && !character.skeleton[holder].is_bone) holder = character.skeleton[holder].parent;
        for (std::size_t v = 0; v < mesh.positions.size(); ++v) {
            const Vec3 point = posed_vertex(mesh, v, character.rest);
            const auto add = [&](int joint, double weight) {
                SkinnedBone& bone = bones[joint];
                bone.centre += point * weight;
                bone.weight += weight;
                bone.low = glm::min(bone.low, point);
                bone.high = glm::max(bone.high, point);
            };
            if (mesh.bones.empty()) {
                if (holder != kNoJoint) add(holder, 1);
                continue;
            }
            for (const Influence& influence : mesh.influences[v])
                add(mesh.bones[influence.bone].joint, influence.weight);
        }
    }
    for (int j = 0; j < std::ssize(bones); ++j) {
        if (weights.own[j] == 0 || bones[j].weight == 0) continue;
        bones[j].joint = j;
        bones[j].head = character.rest[j].position;
        bones[j].centre /= bones[j].weight;
        bones[j].name = read_joint_name(character.skeleton[j].name);
    }
    std::erase_if(bones, [](const SkinnedBone& bone) { return bone.joint == kNoJoint; });
    return bones;
}

std::vector<int> parents_in(const Skeleton& skeleton) {
    std::vector<int> parents;
    for (const Joint& joint : skeleton.joints) parents.push_back(joint.parent);
    return parents;
}

void hang(std::vector<int>& parents, int joint, int parent) {
    for (int j = parent; j != kNoJoint; j = parents[j]) {
        if (parents[j] == joint) parents[j] = parents[joint];
    }
    parents[joint] = parent;
}

bool stays_root(const Character& character, const SkinWeights& weights, int joint) {
    const int root = character.rig.root;
    if (joint != root && !is_ancestor(character.skeleton, joint, root)) return false;
    return weights.own[joint] < kStrayShare * weights.below[joint] ||
           read_joint_name(character.skeleton[joint].name).suggests("root");
}

}  // namespace rigbake
