#include "rigbake/body/roles/misbuilt.hpp"

#include "rigbake/body/roles/skinned_bones.hpp"
#include "rigbake/body/roles/symmetry.hpp"

namespace rigbake {

std::vector<int> join_pairs(const Character& character, Notes& notes) {
    const Skeleton& skeleton = character.skeleton;
    const SkinWeights weights = weigh_joints(skeleton, *character.skin);
    const auto side_of = [&](int joint) { return read_joint_name(skeleton[joint].name).side; };
    const auto at = [&](int joint) { return character.rest[joint].position; };
    std::vector<int> parents;
    std::map<std::string, int> tops;
    for (int j = 0; j < skeleton.size(); ++j) {
        const int own = skeleton[j].parent;
        if (own == kNoJoint || weights.below[j] == 0 || side_of(j) == kCentre || side_of(own) != kCentre) continue;
        const int twin = tops.emplace(sideless_name(skeleton[j].name), j).first->second;
        const int other = skeleton[twin].parent;
        if (other == own || side_of(twin) == side_of(j) || is_ancestor(skeleton, twin, j)) continue;
        const Vec3 middle = (at(j) + at(twin)) / 2.0;
        const int nearer = glm::distance(at(own), middle) < glm::distance(at(other), middle) ? own : other;
        if (parents.empty()) parents = parents_in(skeleton);
        hang(parents, j, nearer);
        hang(parents, twin, nearer);
        notes.warn(R"("{}" and "{}" hang from different bones, and are both moved with "{}")",
                   joint_label(skeleton, twin), joint_label(skeleton, j), joint_label(skeleton, nearer));
    }
    return parents;
}

RoleMap roles_from_head_down(const Character& character, Notes& notes) {
    const Skeleton& skeleton = character.skeleton;
    const Rig& rig = character.rig;
    if (!rig.has_legs() || !rig.has_upper_arms() || rig.head != kNoJoint || rig.quadruped) return {};
    const int pelvis = common_ancestor(skeleton, rig.sides[0].upper_leg, rig.sides[1].upper_leg);
    const int chest = common_ancestor(skeleton, rig.sides[0].upper_arm, rig.sides[1].upper_arm);
    if (!is_ancestor(skeleton, chest, pelvis)) return {};
    const SkinWeights weights = weigh_joints(skeleton, *character.skin);
    const Vec3 shoulders = middle_of(character.rest, rig, &Side::upper_arm);
    const Vec3 back = shoulders - middle_of(character.rest, rig, &Side::upper_leg);
    int head = kNoJoint;
    for (int j = skeleton[chest].parent; j != kNoJoint; j = skeleton[j].parent) {
        if (glm::dot(character.rest[j].position - shoulders, back) > 0 &&
            weights.own[j] > (head == kNoJoint ? 0 : weights.own[head]))
            head = j;
    }
    if (head == kNoJoint) return {};
    RoleMap roles{{"hips", {pelvis}}, {"head", {head}}, {"spine", joints_between(skeleton, head, pelvis)}};
    std::ranges::reverse(roles["spine"]);
    for (const Role& role : roles_of(rig)) {
        if (role.name.starts_with("left_") || role.name.starts_with("right_")) roles[role.name] = role.joints;
    }
    notes.warn(R"(its tree is taken to start at the head, "{}"; if that is wrong, set the roles in source.rig)",
               joint_label(skeleton, head));
    return roles;
}

}  // namespace rigbake
