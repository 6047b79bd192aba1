#include "rigbake/body/roles/collar_bones.hpp"

#include <utility>

namespace rigbake {
namespace {

/// How far from a joint the skin on it and under it reaches, apart from rigid meshes. Metres; 0 with none.
double skin_reach(const RigEvidence& evidence, int joint) {
    constexpr double kShare = 0.9;  // Of the vertices; the rest may have stray weights.
    const std::vector<char> under = branch_of(evidence.skeleton, joint);
    std::vector<double> reaches;
    for (const Mesh& mesh : evidence.skins.meshes) {
        for (std::size_t v = 0; v < mesh.influences.size(); ++v) {
            if (under[mesh.bones[mesh.influences[v][0].bone].joint] != 0)
                reaches.push_back(glm::distance(posed_vertex(mesh, v, evidence.rest), evidence.rest[joint].position));
        }
    }
    return reaches.empty() ? 0 : percentile(std::move(reaches), kShare);
}

/// A nameless arm may start at an earlier bone, if those between it and its collar bone are longer than it is.
void check_long_collar(const RigEvidence& evidence, const Named& named, const Rig& rig, Notes& notes) {
    const Skeleton& skeleton = evidence.skeleton;
    const Side& left = rig.sides[0];
    const int chest = common_ancestor(skeleton, left.upper_arm, rig.sides[1].upper_arm);
    if (chest == kNoJoint || !named.names[left.upper_arm].ranks.empty()) return;
    const std::vector<int> collar = joints_between(skeleton, chest, left.upper_arm);
    const auto from_top = [&](int joint) {
        return glm::distance(evidence.rest[joint].position, evidence.rest[left.upper_arm].position);
    };
    if (collar.size() < 2 || from_top(collar[1]) < from_top(left.lower_arm)) return;
    notes.warn(R"("{}" is taken for an upper arm, but "{}" fits as well; if that is wrong, set the arms in source.rig)",
               joint_label(skeleton, left.upper_arm), joint_label(skeleton, collar.back()));
}

}  // namespace

void settle_collar_bones(const RigEvidence& evidence, const Named& named, Rig& rig, Notes& notes) {
    // The evidence for a collar bone is the logarithm of the third bone's reach over the length of the other two, less
    // a share of how far out the first starts, in its own lengths. These divide 267 chains of named rigs best.
    constexpr double kStartWeight = 0.5;
    constexpr double kEvenEvidence = -0.26;
    constexpr double kCloseCall = 0.15;
    const Skeleton& skeleton = evidence.skeleton;
    const auto only_skinned_child = [&](int joint) {
        std::vector<int> children = children_of(skeleton, joint);
        std::erase_if(children, [&](int j) { return !skeleton[j].is_bone || named.weights.below[j] == 0; });
        return children.size() == 1 ? children[0] : kNoJoint;
    };
    const auto& [left, right] = rig.sides;
    if (std::min({left.upper_arm, left.lower_arm, right.upper_arm, right.lower_arm}) == kNoJoint) return;
    check_long_collar(evidence, named, rig, notes);
    const bool has_collars = skeleton[left.upper_arm].parent != skeleton[right.upper_arm].parent;
    const auto third_of = [&](const Side& side) {
        return side.hand != kNoJoint ? side.hand : only_skinned_child(side.lower_arm);
    };
    const int third = third_of(left);
    // Names are doubted only if the first may be a shoulder and the third is no hand.
    const NameReading& top = named.names[left.upper_arm];
    if (std::min(third, third_of(right)) == kNoJoint || children_of(skeleton, third).size() > 1 ||
        named.names[third].suggests("hand") || (top.suggests("upper_arm") && !top.suggests("shoulder")))
        return;
    const auto at = [&](int joint) { return evidence.rest[joint].position; };
    const Vec3 first = at(left.lower_arm) - at(left.upper_arm);
    const double start = glm::distance(at(left.upper_arm), at(right.upper_arm)) / 2 / glm::length(first);
    if (!has_collars && angle_between(first, at(left.lower_arm) - at(right.lower_arm)) > kPi / 4) return;
    // One hand may hold a prop.
    const double reach = std::min(skin_reach(evidence, third), skin_reach(evidence, third_of(right)));
    if (reach == 0) return;
    const double bones = std::sqrt(glm::length(first) * glm::distance(at(left.lower_arm), at(third)));
    const double lead = std::log(reach / bones) - kStartWeight * start - kEvenEvidence;
    if (has_collars) {
        // The upper arm may be in two parts, but a hand that large is about as common.
        if (lead > kCloseCall) {
            notes.warn(
                R"("{}" is taken for a hand, but its skin is as long as a forearm's; if it is one, set the arms in source.rig)",
                joint_label(skeleton, third));
        }
        return;
    }
    const bool is_collar = lead > 0;
    if (std::abs(lead) < kCloseCall) {
        notes.warn(
            R"("{}" is taken for an upper arm, but "{}" fits as well; if that is wrong, set the arms in source.rig)",
            joint_label(skeleton, is_collar ? left.lower_arm : left.upper_arm),
            joint_label(skeleton, is_collar ? left.upper_arm : left.lower_arm));
    }
    if (!is_collar) return;
    for (Side& side : rig.sides) {
        side.upper_arm = std::exchange(side.lower_arm, third_of(side));
        side.hand = only_skinned_child(side.lower_arm);
    }
}

}  // namespace rigbake
