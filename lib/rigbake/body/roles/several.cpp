#include "rigbake/body/roles/several.hpp"

#include "rigbake/body/skin_weights.hpp"

namespace rigbake {
namespace {

constexpr int kFewestJoints = 11;  // Hips, two legs and two arms of two bones.
constexpr std::size_t kMostBodies = 64;

std::vector<bool> joints_under(const Skeleton& skeleton, const std::vector<int>& tops) {
    std::vector<bool> under(skeleton.joints.size(), false);
    for (const int top : tops) under[top] = true;
    for (int j = 0; j < skeleton.size(); ++j)
        under[j] = under[j] || (skeleton[j].parent != kNoJoint && under[skeleton[j].parent]);
    return under;
}

/// The hips of a body that hangs from `top` alone, or kNoJoint.
int hips_under(const RigEvidence& evidence, int top) {
    const std::vector<bool> inside = joints_under(evidence.skeleton, {top});
    Skeleton alone = evidence.skeleton;
    for (int j = 0; j < alone.size(); ++j) {
        if (!inside[j] && !is_ancestor(evidence.skeleton, j, top)) alone.joints[j] = {};
    }
    Notes ignored;
    const Rig rig = detect_rig({alone, evidence.rest, evidence.clips, {}, {}}, {}, ignored);
    const bool whole = rig.has_legs() && rig.has_upper_arms() && rig.head != kNoJoint && rig.hips != kNoJoint;
    return whole && inside[rig.hips] ? rig.hips : kNoJoint;
}

/// `large` has each joint's children that could hold a body, after those of the world.
void gather_bodies(const RigEvidence& evidence, const std::vector<std::vector<int>>& large, int joint,
                   std::vector<BodyInFile>& bodies) {
    while (large[joint + 1].size() == 1) joint = large[joint + 1][0];
    for (const int child : large[joint + 1]) {
        const int hips = bodies.size() < kMostBodies ? hips_under(evidence, child) : kNoJoint;
        if (hips == kNoJoint) continue;
        std::vector<BodyInFile> inner;
        gather_bodies(evidence, large, child, inner);
        if (inner.size() < 2) inner = {{child, hips, false}};
        bodies.insert(bodies.end(), inner.begin(), inner.end());
    }
}

}  // namespace

std::vector<BodyInFile> find_bodies(const RigEvidence& evidence) {
    const Skeleton& skeleton = evidence.skeleton;
    std::vector<int> sizes(skeleton.joints.size() + 1, 1);
    std::vector<std::vector<int>> large(sizes.size());
    for (int j = skeleton.size(); j-- > 0;) sizes[skeleton[j].parent + 1] += sizes[j + 1];
    for (int j = 0; j < skeleton.size(); ++j) {
        std::vector<int>& siblings = large[skeleton[j].parent + 1];
        if (sizes[j + 1] >= kFewestJoints && siblings.size() < kMostBodies) siblings.push_back(j);
    }
    std::vector<BodyInFile> bodies;
    gather_bodies(evidence, large, kNoJoint, bodies);
    if (bodies.size() < 2) return {};
    // With no names to go by, five fingers can pass for four limbs and a head.
    Notes ignored;
    const Rig whole = detect_rig(evidence, {}, ignored);
    std::erase_if(bodies, [&](const BodyInFile& body) {
        return whole.has_legs() && std::ranges::any_of(whole.sides, [&](const Side& side) {
                   return side.has_arm() && is_ancestor(skeleton, side.lower_arm, body.hips);
               });
    });
    if (bodies.size() < 2) return {};
    const SkinWeights weights = weigh_joints(skeleton, evidence.skins);
    for (BodyInFile& body : bodies) body.skinned = weights.below[body.top] > 0;
    std::stable_partition(bodies.begin(), bodies.end(), [](const BodyInFile& body) { return body.skinned; });
    return bodies;
}

Skeleton without_branches(Skeleton skeleton, const std::vector<int>& tops) {
    const std::vector<bool> under = joints_under(skeleton, tops);
    for (int j = 0; j < skeleton.size(); ++j) {
        if (under[j]) skeleton.joints[j] = {};
    }
    return skeleton;
}

Model without_meshes_under(Model skin, const Skeleton& skeleton, const std::vector<int>& tops) {
    const std::vector<bool> under = joints_under(skeleton, tops);
    std::erase_if(skin.meshes, [&](const Mesh& mesh) {
        if (mesh.bones.empty()) return mesh.joint != kNoJoint && under[mesh.joint];
        return std::ranges::all_of(mesh.influences, [&](const std::vector<Influence>& influences) {
            return static_cast<bool>(under[mesh.bones[influences[0].bone].joint]);
        });
    });
    return skin;
}

}  // namespace rigbake
