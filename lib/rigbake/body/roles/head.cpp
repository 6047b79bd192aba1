#include "rigbake/body/roles/head.hpp"

#include "rigbake/body/roles/tree.hpp"
#include "rigbake/body/skin_weights.hpp"

namespace rigbake {
namespace {

/// For each joint, the number of vertices that follow it more than any other.
std::vector<int> count_vertices(const Skeleton& skeleton, const Model& skins) {
    std::vector<int> counts(skeleton.joints.size(), 0);
    for (const Mesh& mesh : skins.meshes) {
        for (const std::vector<Influence>& influences : mesh.influences) ++counts[mesh.bones[influences[0].bone].joint];
    }
    return counts;
}

/// Whether a joint's own skin lies beyond it by a share of the bone before it. A skull lies beyond its joint, and
/// an end marker's skin before it.
bool carries_skin_beyond(const RigEvidence& evidence, int joint, double share) {
    const Vec3 at = evidence.rest[joint].position;
    const Vec3 bone = at - evidence.rest[evidence.skeleton[joint].parent].position;
    double sum = 0;
    for (const Mesh& mesh : evidence.skins.meshes) {
        for (std::size_t v = 0; v < mesh.influences.size(); ++v) {
            if (mesh.bones[mesh.influences[v][0].bone].joint == joint)
                sum += glm::dot(posed_vertex(mesh, v, evidence.rest) - at - bone * share, bone);
        }
    }
    return sum > 0;
}

/// Of a path from the neck up, the joint with most of the skin; its last stands for the face below it too. kNoJoint
/// when none has any.
int most_skinned(const RigEvidence& evidence, std::vector<int> path) {
    std::vector<int> counts = count_vertices(evidence.skeleton, evidence.skins);
    for (int j = 0; j < evidence.skeleton.size(); ++j)
        counts[path.back()] += is_ancestor(evidence.skeleton, path.back(), j) ? counts[j] : 0;
    std::size_t last = path.size() - 1;
    while (last > 0 && counts[path[last]] == 0) --last;
    // Past a neck's first joint, only a name tells a skull's bone from an end marker with weights: it names a role, or
    // numbers the bone in a series, as in "spine.006".
    constexpr std::size_t kShortestWord = 4;
    const auto stem = [&](std::size_t i) {
        const std::string& text = evidence.skeleton[path[i]].name;
        return text.substr(0, text.find_last_not_of("0123456789") + 1);
    };
    const NameReading name = read_joint_name(evidence.skeleton[path[last]].name);
    const bool in_series = last > 0 && stem(last).size() >= kShortestWord && stem(last) == stem(last - 1);
    const bool is_bone = last == 1 || (last > 1 && (in_series || !name.ranks.empty()) && !name.is_helper);
    if (is_bone && counts[path[last]] >= counts[path[last - 1]] && carries_skin_beyond(evidence, path[last], 0.5))
        return path[last];
    // With no name, a skull shows by lying well beyond its joint, and by a fair share of the skin. But after a neck and
    // a head that have skin, a last joint may be a marker that was given the crown.
    constexpr double kFairShare = 0.4;
    const auto count_of = [&](int joint) { return counts[joint]; };
    const bool may_be_marker = name.is_helper || (children_of(evidence.skeleton, path[last]).empty() &&
                                                  std::ranges::count_if(path, count_of) > 2);
    if (last > 0 && !may_be_marker &&
        counts[path[last]] >= kFairShare * count_of(std::ranges::max(path, {}, count_of)) &&
        carries_skin_beyond(evidence, path[last], 0.25))
        return path[last];
    // A head has several times the vertices of the neck below it. Automatic weights give an end marker some of them.
    if (const int before = evidence.skeleton[path.back()].parent;
        path.size() > 2 && 3 * counts[before] > counts[path.back()]) {
        counts[before] += counts[path.back()];
        path.pop_back();
    }
    const int most = *std::max_element(path.begin(), path.end(), [&](int a, int b) { return counts[a] < counts[b]; });
    return counts[most] > 0 ? most : kNoJoint;
}

/// With no arms to show where the neck starts, the head is on the way to the highest bone in the middle of the body.
int armless_head(const RigEvidence& evidence, const std::vector<NameReading>& names, const Rig& rig) {
    const Skeleton& skeleton = evidence.skeleton;
    const SkinWeights weights = weigh_joints(skeleton, evidence.skins);
    const int fork = common_ancestor(skeleton, rig.sides[0].upper_leg, rig.sides[1].upper_leg);
    int top = fork;
    for (int j = fork + 1; j < skeleton.size() && fork != kNoJoint; ++j) {
        if (weights.own[j] > 0 && names[j].side == kCentre && !names[j].suggests("tail") &&
            evidence.rest[j].position.y >
                std::max(evidence.rest[top].position.y, evidence.rest[rig.sides[0].upper_leg].position.y) &&
            is_ancestor(skeleton, fork, j))
            top = j;
    }
    if (top == fork) return kNoJoint;
    std::vector<int> path = joints_between(skeleton, fork, top);
    path.push_back(top);
    // The first half of the way is the back, unless a hat has many bones. The skull then shows by having the most
    // skin, after a neck that has little.
    const auto skin_of = [&](int joint) { return weights.own[joint]; };
    const auto most = std::ranges::max_element(path, {}, skin_of);
    const auto half = path.begin() + std::ssize(path) / 2;
    const bool follows_neck = most - path.begin() >= 2 && 3 * skin_of(most[-1]) < skin_of(most[-2]);
    path.erase(path.begin(), follows_neck ? std::min(most, half) : half);
    return most_skinned(evidence, path);
}

}  // namespace

int head_from_shape(const RigEvidence& evidence, const std::vector<NameReading>& names, const Rig& rig) {
    const Skeleton& skeleton = evidence.skeleton;
    if (!rig.has_upper_arms()) return armless_head(evidence, names, rig);
    const Tree tree = make_tree(skeleton, evidence.rest);
    const int chest = common_ancestor(skeleton, rig.sides[0].upper_arm, rig.sides[1].upper_arm);
    if (chest == kNoJoint) return kNoJoint;
    const Vec3 hips = (tree.at(rig.sides[0].upper_leg) + tree.at(rig.sides[1].upper_leg)) / 2.0;
    const Vec3 shoulders = (tree.at(rig.sides[0].upper_arm) + tree.at(rig.sides[1].upper_arm)) / 2.0;
    const Vec3 up = unit_or(shoulders - hips, kUp);
    const SkinWeights weights = weigh_joints(skeleton, evidence.skins);
    const auto rise = [&](int joint) { return glm::dot(tree.at(joint) - shoulders, up); };
    std::vector<int> best;
    double highest = 0;
    for (const int child : tree.children[chest]) {
        if ((weights.any && weights.below[child] == 0) || names[child].side != kCentre) continue;
        const auto is_arm = [&](const Side& side) {
            return child == side.upper_arm || is_ancestor(skeleton, child, side.upper_arm);
        };
        if (std::any_of(rig.sides.begin(), rig.sides.end(), is_arm)) continue;
        std::vector<int> path{child};
        // A fork below the shoulders is still in the back, so the way goes on by the branch with most skin.
        for (const auto* next = &tree.children[child];
             next->size() == 1 || (next->size() > 1 && weights.any && rise(path.back()) < 0);
             next = &tree.children[path.back()])
            path.push_back(std::ranges::max(*next, {}, [&](int j) { return weights.below[j]; }));
        // A chain may be built from the crown down.
        const double top = rise(std::ranges::max(path, {}, rise));
        if (top > highest) best = path;
        highest = std::max(highest, top);
    }
    if (best.empty()) return kNoJoint;
    if (const int skinned = most_skinned(evidence, best); skinned != kNoJoint) return skinned;
    const auto turns = [&](int joint) {
        return std::any_of(evidence.clips.begin(), evidence.clips.end(), [&](const Clip& clip) {
            const std::vector<Quatf>& values = clip.tracks[joint].rotation.values;
            return std::any_of(values.begin(), values.end(),
                               [&](const Quatf& q) { return angle_between(Quat(q), Quat(values[0])) > 0.1 * kDegree; });
        });
    };
    // An end marker is named so, or is the only one that never turns, or ends a bone as tall as a skull.
    while (best.size() > 1 && tree.children[best.back()].size() < 2) {
        const int last = best.back();
        const int before = best[best.size() - 2];
        const bool skull = best.size() > 2 && tree.distance(last, before) > 0.3 * glm::distance(hips, shoulders);
        if (!names[last].is_helper && !(tree.children[last].empty() && (skull || (turns(before) && !turns(last)))))
            break;
        best.pop_back();
    }
    return best.back();
}

}  // namespace rigbake
