#include "rigbake/anim/skeleton.hpp"
#include <utility>

namespace rigbake {

int find_joint(const Skeleton& skeleton, std::string_view name) {
    int found = kNoJoint;
    for (int j = 0; j < skeleton.size(); ++j) {
        if (skeleton[j].name != name) continue;
        if (skeleton[j].is_bone) return j;
        if (found == kNoJoint) found = j;
    }
    return found;
}

std::string joint_label(const Skeleton& skeleton, int joint) {
    const std::string& name = skeleton[joint].name;
    return !name.empty() && find_joint(skeleton, name) == joint ? name : '#' + std::to_string(joint);
}

bool is_ancestor(const Skeleton& skeleton, int ancestor, int joint) {
    if (ancestor == kNoJoint || ancestor == joint) return false;
    while (joint > ancestor) joint = skeleton[joint].parent;
    return joint == ancestor;
}

int common_ancestor(const Skeleton& skeleton, int a, int b) {
    while (a != b) {
        int& later = a > b ? a : b;
        later = skeleton[later].parent;
    }
    return a;
}

std::vector<int> joints_between(const Skeleton& skeleton, int ancestor, int joint) {
    std::vector<int> chain;
    for (int j = skeleton[joint].parent; j != ancestor && j != kNoJoint; j = skeleton[j].parent) chain.push_back(j);
    std::reverse(chain.begin(), chain.end());
    return chain;
}

std::vector<int> children_of(const Skeleton& skeleton, int joint) {
    std::vector<int> children;
    for (int j = joint + 1; j < skeleton.size(); ++j) {
        if (skeleton[j].parent == joint) children.push_back(j);
    }
    return children;
}

std::vector<Affine> rest_world(const Skeleton& skeleton) {
    std::vector<Affine> world;
    world.reserve(skeleton.joints.size());
    for (const Joint& joint : skeleton.joints) {
        const Affine local = to_affine(joint.rest);
        world.push_back(joint.parent == kNoJoint ? local : world[joint.parent] * local);
    }
    return world;
}

std::vector<int> parents_first(const std::vector<int>& parents) {
    std::vector<std::vector<int>> children(parents.size());
    std::vector<int> pending;
    for (int i = static_cast<int>(parents.size()); i-- > 0;) {
        (parents[i] == kNoJoint ? pending : children[parents[i]]).push_back(i);
    }
    std::vector<int> order;
    while (!pending.empty()) {
        order.push_back(pending.back());
        pending.pop_back();
        pending.insert(pending.end(), children[order.back()].begin(), children[order.back()].end());
    }
    return order;
}

void insert_joint_above(Skeleton& skeleton, int joint, const std::string& name) {
    for (Joint& other : skeleton.joints) other.parent += other.parent >= joint ? 1 : 0;
    const int parent = std::exchange(skeleton.joints[joint].parent, joint);
    skeleton.joints.insert(skeleton.joints.begin() + joint, {name, parent, {}, true, false});
}

}  // namespace rigbake
