#pragma once

#include "rigbake/body/roles/detect.hpp"
#include "rigbake/body/roles/names.hpp"
#include "rigbake/body/skin_weights.hpp"

namespace rigbake {

/// A skeleton with what its names and its skin say about each joint.
struct Named {
    const Skeleton& skeleton;
    std::vector<NameReading> names;
    SkinWeights weights;

    [[nodiscard]] bool moves_skin(int joint) const { return !weights.any || weights.below[joint] > 0; }
    /// Lower is better. A mesh is often named after the body part that it shows, and a control after the one that it
    /// drives.
    [[nodiscard]] int cost(int joint, const std::string& role) const {
        return names[joint].ranks.at(role) + (skeleton[joint].is_bone ? 0 : (skeleton[joint].has_mesh ? 40 : 20)) +
               (moves_skin(joint) ? 0 : 30);
    }
    [[nodiscard]] std::vector<int> candidates(const std::string& role, int side) const {
        constexpr std::size_t kMost = 24;  // Triples of them are tried.
        std::vector<int> found;
        for (int j = 0; j < skeleton.size(); ++j) {
            if (names[j].side == side && names[j].suggests(role)) found.push_back(j);
        }
        std::stable_partition(found.begin(), found.end(), [&](int j) { return moves_skin(j); });
        found.resize(std::min(found.size(), kMost));
        return found;
    }
    /// The best-named joint that `fits`; of equals, the first.
    template <class Fits>
    [[nodiscard]] int best(const std::string& role, int side, Fits fits) const {
        int result = kNoJoint;
        for (const int j : candidates(role, side)) {
            if (fits(j) && (result == kNoJoint || cost(j, role) < cost(result, role))) result = j;
        }
        return result;
    }
};

[[nodiscard]] inline Named read_names(const RigEvidence& evidence) {
    Named named{evidence.skeleton, {}, weigh_joints(evidence.skeleton, evidence.skins)};
    for (const Joint& joint : evidence.skeleton.joints) named.names.push_back(read_joint_name(joint.name));
    // A skin goes with its bones, so the node that holds it plays no role, whatever part it is named after.
    for (const Mesh& mesh : evidence.skins.meshes) {
        if (!mesh.bones.empty() && mesh.joint != kNoJoint && !evidence.skeleton[mesh.joint].is_bone &&
            named.weights.below[mesh.joint] == 0)
            named.names[mesh.joint] = {};
    }
    // A foot that was named for the wrong side still belongs to the leg that it hangs from.
    for (int j = 0; j < evidence.skeleton.size(); ++j) {
        const int parent = evidence.skeleton[j].parent;
        if (parent != kNoJoint && named.names[j].side == 1 - named.names[parent].side &&
            named.names[parent].is_limb_bone())
            named.names[j].side = named.names[parent].side;
    }
    return named;
}

}  // namespace rigbake
