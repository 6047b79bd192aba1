#include "rigbake/body/skin_weights.hpp"

namespace rigbake {

std::vector<char> branch_of(const Skeleton& skeleton, int top) {
    std::vector<char> under(skeleton.joints.size(), 0);
    under[top] = 1;
    for (int j = top + 1; j < skeleton.size(); ++j)
        under[j] = skeleton[j].parent == kNoJoint ? '\0' : under[skeleton[j].parent];
    return under;
}

SkinWeights weigh_joints(const Skeleton& skeleton, const Model& skin) {
    constexpr float kLeastWeight = 0.01F;  // Less is an exporter's rounding.
    constexpr int kFewestBones = 5;        // Fewer carry a prop or a marker.
    SkinWeights weights{std::vector<double>(skeleton.joints.size(), 0), {}, false};
    for (const Mesh& mesh : skin.meshes) {
        for (const std::vector<Influence>& influences : mesh.influences) {
            for (const Influence& influence : influences) {
                if (influence.weight >= kLeastWeight) weights.own[mesh.bones[influence.bone].joint] += influence.weight;
            }
        }
        int bone = mesh.bones.empty() ? mesh.joint : kNoJoint;
        while (bone != kNoJoint && !skeleton[bone].is_bone) bone = skeleton[bone].parent;
        if (bone != kNoJoint) weights.own[bone] += static_cast<double>(mesh.positions.size());
    }
    weights.below = weights.own;
    for (int j = skeleton.size(); j-- > 0;) {
        if (skeleton[j].parent != kNoJoint) weights.below[skeleton[j].parent] += weights.below[j];
    }
    weights.any = std::ranges::count_if(weights.own, [](double weight) { return weight > 0; }) >= kFewestBones;
    return weights;
}

bool has_skin_under(const Skeleton& skeleton, const Model& skin, int top) {
    if (top == kNoJoint) return false;
    const std::vector<char> under = branch_of(skeleton, top);
    return std::ranges::any_of(skin.meshes, [&](const Mesh& mesh) {
        if (mesh.bones.empty()) return !mesh.positions.empty() && mesh.joint != kNoJoint && under[mesh.joint] != 0;
        return std::ranges::any_of(mesh.influences, [&](const std::vector<Influence>& influences) {
            return under[mesh.bones[influences[0].bone].joint] != 0;
        });
    });
}

std::vector<Vec3> skin_under(const Skeleton& skeleton, const Model& skin, const std::vector<Affine>& pose, int top) {
    if (top == kNoJoint || skin.meshes.empty()) return {};
    const std::vector<char> under = branch_of(skeleton, top);
    std::vector<Vec3> points;
    for (const Mesh& mesh : skin.meshes) {
        for (std::size_t v = 0; v < mesh.positions.size(); ++v) {
            const int joint = mesh.bones.empty() ? mesh.joint : mesh.bones[mesh.influences[v][0].bone].joint;
            if (joint != kNoJoint && under[joint] != 0) points.push_back(posed_vertex(mesh, v, pose));
        }
    }
    return points;
}

}  // namespace rigbake
