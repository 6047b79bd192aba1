#include "rigbake/body/roles/attachment.hpp"

#include <set>

#include "rigbake/body/roles/skinned_bones.hpp"

namespace rigbake {
namespace {

constexpr double kLeastHock = 15 * kDegree;

/// A prop of several bones, such as a bow, may touch the body with only one of them. The bones that share skin with
/// one of `attached` go with it.
void attach_rest_of_props(const Character& character, const SkinWeights& weights, std::vector<int> attached,
                          std::vector<int>& parents) {
    const Skeleton& skeleton = character.skeleton;
    std::set<std::pair<int, int>> joins;
    for (const Mesh& mesh : character.skin->meshes) {
        for (std::size_t v = 0; v < mesh.influences.size() && !attached.empty(); ++v) {
            const std::vector<Influence>& own = mesh.influences[v];
            if (own.size() < 2) continue;
            joins.emplace(mesh.bones[own[0].bone].joint, mesh.bones[own[1].bone].joint);
            joins.emplace(mesh.bones[own[1].bone].joint, mesh.bones[own[0].bone].joint);
        }
    }
    const auto hangs_from = [&](int top, int joint) {
        while (joint != kNoJoint && joint != top) joint = parents[joint];
        return joint == top;
    };
    const std::vector<bool> carried = carried_by_body(character);
    for (std::size_t i = 0; i < attached.size(); ++i) {
        for (const std::pair<int, int>& join : joins) {
            const int loose = join.second;
            if (!hangs_from(attached[i], join.first) || carried[loose] || stays_root(character, weights, loose) ||
                is_ancestor(skeleton, loose, character.rig.hips) || hangs_from(loose, join.first) ||
                std::ranges::any_of(attached, [&](int top) { return hangs_from(top, loose); }))
                continue;
            parents[loose] = join.first;
            attached.push_back(loose);
        }
    }
}

/// Hangs `bottom` where `top` hung, and each joint on the way up to `top` from the one that was its child.
void reverse_chain(const Skeleton& skeleton, int top, int bottom, std::vector<int>& parents) {
    if (parents.empty()) parents = parents_in(skeleton);
    parents[bottom] = parents[top];
    for (int j = bottom; j != top; j = skeleton[j].parent) parents[skeleton[j].parent] = j;
}

}  // namespace

std::vector<bool> carried_by_body(const Character& character) {
    const Skeleton& skeleton = character.skeleton;
    std::vector<bool> carried(skeleton.joints.size(), false);
    for (const Role& role : roles_of(character.rig)) {
        for (const int joint : role.joints) carried[joint] = role.name != "root";
    }
    for (int j = 0; j < skeleton.size(); ++j)
        carried[j] = carried[j] || (skeleton[j].parent != kNoJoint && carried[skeleton[j].parent]);
    return carried;
}

std::vector<bool> body_joints(const Character& character) {
    std::vector<bool> in_body(character.skeleton.joints.size());
    for (const Role& role : roles_of(character.rig)) {
        for (int joint : role.joints) {
            for (; joint != kNoJoint && !in_body[joint]; joint = character.skeleton[joint].parent)
                in_body[joint] = true;
        }
    }
    return in_body;
}

bool is_whole_body(const Character& character) {
    const Skeleton& skeleton = character.skeleton;
    const Rig& rig = character.rig;
    if (!rig.has_legs() || rig.hips == kNoJoint || rig.head == kNoJoint) return false;
    const SkinWeights weights = weigh_joints(skeleton, *character.skin);
    const auto moves_skin = [&](int bone, int next) {
        return !weights.any ||
               weights.below[bone] > (is_ancestor(skeleton, bone, next) ? weights.below[next] : 0) + 1e-3;
    };
    for (const Side& side : rig.sides) {
        for (const auto& [upper, lower, end] :
             {std::array{side.upper_leg, side.lower_leg, side.foot}, {side.upper_arm, side.lower_arm, side.hand}}) {
            if (lower == kNoJoint || !is_ancestor(skeleton, rig.hips, upper) || !is_ancestor(skeleton, upper, lower) ||
                !moves_skin(upper, lower) || !moves_skin(lower, end))
                return false;
        }
        // Arms hang from the chest, not from the hips.
        if (!rig.spine.empty() && !is_ancestor(skeleton, rig.spine[0], side.upper_arm)) return false;
    }
    // An animal's legs may hang from controls, beside the bones that carry its back.
    const auto has_skin = [&](int joint) { return weights.own[joint] > 0; };
    if (rig.quadruped && weights.any && !rig.spine.empty() && !has_skin(rig.hips) &&
        std::ranges::none_of(rig.spine, has_skin))
        return false;
    const Vec3 thighs = middle_of(character.rest, rig, &Side::upper_leg);
    const double leg = glm::distance(thighs, middle_of(character.rest, rig, &Side::foot));
    return is_ancestor(skeleton, rig.hips, rig.head) && moves_skin(rig.head, kNoJoint) &&
           ((rig.quadruped && (!weights.any || weights.own[rig.hips] > 0)) ||
            character.rest[rig.hips].position.y > thighs.y - 0.75 * leg);
}

void attach_limb_ends(const Character& character, std::vector<int>& parents) {
    const Skeleton& skeleton = character.skeleton;
    std::optional<SkinWeights> weighed;
    for (const Side& side : character.rig.sides) {
        for (const auto& [middle, paw] : {std::pair{side.lower_leg, side.foot}, {side.lower_arm, side.hand}}) {
            if (std::min(middle, paw) == kNoJoint || is_ancestor(skeleton, middle, paw) ||
                is_ancestor(skeleton, paw, middle))
                continue;
            const Vec3 at = character.rest[paw].position;
            const auto gap = [&](int joint) { return glm::distance(character.rest[joint].position, at); };
            int last = middle;
            if (!weighed) weighed = weigh_joints(skeleton, *character.skin);
            for (int j = middle + 1; j < skeleton.size(); ++j) {
                if (!is_ancestor(skeleton, middle, j)) continue;
                // With no skin, an end marker is known by lying at the paw.
                const bool is_apart = gap(j) > 0.1 * gap(middle);
                const bool is_bone = weighed->any ? weighed->own[j] > 0 : is_apart;
                // A twist joint lies in line with a person's shin, and a hock does not.
                const Vec3 own = character.rest[j].position;
                const bool folds =
                    is_apart && angle_between(own - character.rest[middle].position, at - own) > kLeastHock;
                if (is_bone && gap(j) < gap(last) && (character.rig.quadruped || folds)) last = j;
            }
            if (parents.empty()) parents = parents_in(skeleton);
            parents[paw] = last;
        }
    }
}

void attach_skinned_controls(const Character& character, std::vector<int>& parents) {
    constexpr double kSamePlace = 0.02;  // Of the shin or the forearm.
    const Skeleton& skeleton = character.skeleton;
    const std::vector<bool> in_body = body_joints(character);
    const auto apart = [&](int a, int b) {
        return glm::distance(character.rest[a].position, character.rest[b].position);
    };
    for (const Side& side : character.rig.sides) {
        for (const auto& [upper, lower, end] :
             {std::array{side.upper_leg, side.lower_leg, side.foot}, {side.upper_arm, side.lower_arm, side.hand}}) {
            for (int j = 0; j < skeleton.size() && std::min({upper, lower, end}) != kNoJoint; ++j) {
                if (in_body[j] || !skeleton[j].is_bone || apart(j, end) >= kSamePlace * apart(lower, end) ||
                    is_ancestor(skeleton, upper, j) || is_ancestor(skeleton, end, j) ||
                    !has_skin_under(skeleton, *character.skin, j))
                    continue;
                if (parents.empty()) parents = parents_in(skeleton);
                // What hangs from it in the file stays with it, whatever part that touches.
                for (int k = j + 1; k < skeleton.size(); ++k) {
                    if (is_ancestor(skeleton, j, k)) parents[k] = skeleton[k].parent;
                }
                hang(parents, j, end);
            }
        }
    }
}

void attach_loose_toes(const Character& character, std::vector<int>& parents) {
    constexpr double kAlongside = 45 * kDegree;
    const Skeleton& skeleton = character.skeleton;
    const auto at = [&](int joint) { return character.rest[joint].position; };
    const auto bone = [&](int joint) {
        const std::vector<int> children = children_of(skeleton, joint);
        return children.size() == 1 ? at(children[0]) - at(joint) : Vec3(0);
    };
    for (const Side& side : character.rig.sides) {
        if (!side.has_leg() || !is_ancestor(skeleton, side.lower_leg, side.foot) || bone(side.foot) == Vec3(0))
            continue;
        const double shin = glm::distance(at(side.lower_leg), at(side.foot));
        for (const int toe : children_of(skeleton, skeleton[side.foot].parent)) {
            const double apart = glm::distance(at(toe), at(side.foot));
            // A control or a twist joint lies on the foot, and not beside it.
            if (apart <= 0.05 * shin || apart > 0.5 * shin || !skeleton[toe].is_bone || bone(toe) == Vec3(0) ||
                angle_between(bone(toe), bone(side.foot)) > kAlongside || read_joint_name(skeleton[toe].name).is_helper)
                continue;
            if (parents.empty()) parents = parents_in(skeleton);
            parents[toe] = side.foot;
        }
    }
}

void attach_loose_head(Character& character, bool neck_is_given, std::vector<int>& parents) {
    constexpr double kSamePlace = 0.02;  // Of the neck.
    const Skeleton& skeleton = character.skeleton;
    Rig& rig = character.rig;
    const int first = rig.neck.empty() || neck_is_given ? rig.head : rig.neck[0];
    if (first == kNoJoint || skeleton[first].parent == kNoJoint || !rig.has_legs()) return;
    const auto from_head = [&](int joint) {
        return glm::distance(character.rest[joint].position, character.rest[first].position);
    };
    for (const int neck : children_of(skeleton, skeleton[first].parent)) {
        const std::vector<int> ends = children_of(skeleton, neck);
        if (neck == first || ends.size() != 1 || from_head(ends[0]) >= kSamePlace * from_head(neck) ||
            !has_skin_under(skeleton, *character.skin, neck) || (!neck_is_given && body_joints(character)[neck]))
            continue;
        if (parents.empty()) parents = parents_in(skeleton);
        hang(parents, first, neck);
        if (neck_is_given) return;
        // A control that lies at the head is no bone of the neck.
        if (from_head(rig.head) < kSamePlace * from_head(neck)) {
            rig.head = first;
            rig.neck.clear();
        }
        rig.neck.insert(rig.neck.begin(), neck);
        return;
    }
}

void hang_from_pelvis(Character& character, std::vector<int>& parents) {
    const Skeleton& skeleton = character.skeleton;
    Rig& rig = character.rig;
    if (!rig.has_legs() || !rig.has_upper_arms() || rig.quadruped || rig.hips == kNoJoint) return;
    const int pelvis = common_ancestor(skeleton, rig.sides[0].upper_leg, rig.sides[1].upper_leg);
    if (pelvis == kNoJoint || !is_ancestor(skeleton, rig.hips, pelvis) || is_ancestor(skeleton, pelvis, rig.head))
        return;
    const Vec3 thighs = middle_of(character.rest, rig, &Side::upper_leg);
    const Vec3 back = middle_of(character.rest, rig, &Side::upper_arm) - thighs;
    const auto height = [&](int joint) {
        return glm::dot(character.rest[joint].position - thighs, back) / glm::dot(back, back);
    };
    constexpr double kLowestChest = 0.6;  // Of the way from the thighs to the shoulders, as is the next.
    constexpr double kHighestPelvis = 0.4;
    if (!(height(rig.hips) > kLowestChest && height(pelvis) < kHighestPelvis)) return;
    reverse_chain(skeleton, rig.hips, pelvis, parents);
    std::vector<int> spine;
    for (int j = pelvis; j != rig.hips; j = skeleton[j].parent) spine.push_back(skeleton[j].parent);
    rig.spine.insert(rig.spine.begin(), spine.begin(), spine.end());
    rig.hips = pelvis;
}

void hang_from_given_hips(const Character& character, std::vector<int>& parents) {
    const Rig& rig = character.rig;
    if (!rig.has_legs() || rig.quadruped || rig.hips == kNoJoint) return;
    int top = rig.hips;
    for (const std::vector<int>& part : {rig.spine, rig.neck, {rig.head}}) {
        for (const int joint : part) {
            if (joint != kNoJoint && is_ancestor(character.skeleton, joint, top)) top = joint;
        }
    }
    if (top == rig.hips) return;
    reverse_chain(character.skeleton, top, rig.hips, parents);
    // The bone that carried the body is now its root. A rigid mesh that is worn on it, such as a visor, must not stay.
    for (const Mesh& mesh : character.skin->meshes) {
        if (!mesh.bones.empty() || mesh.joint == top ||
            character.skeleton[mesh.joint].parent != character.skeleton[top].parent)
            continue;
        bool is_above_hips = true;
        for (std::size_t v = 0; v < mesh.positions.size() && is_above_hips; ++v)
            is_above_hips = posed_vertex(mesh, v, character.rest).y > character.rest[rig.hips].position.y;
        if (is_above_hips) parents[mesh.joint] = top;
    }
}

std::vector<int> attach_strays(const Character& character) {
    constexpr double kFlatHeights = 0.03;
    constexpr double kToeHeights = 0.2;
    const Skeleton& skeleton = character.skeleton;
    const SkinWeights weights = weigh_joints(skeleton, *character.skin);
    const std::vector<bool> carried = carried_by_body(character);
    bool any = false;
    for (int j = 0; j < skeleton.size(); ++j) any = any || (weights.own[j] > 0 && !carried[j]);
    if (!any) return {};
    const std::vector<SkinnedBone> bones = skinned_bones(character, weights);
    double ground = 1e30;
    double crown = -1e30;
    for (const SkinnedBone& bone : bones) {
        if (!carried[bone.joint]) continue;
        ground = std::min(ground, bone.low.y);
        crown = std::max(crown, bone.high.y);
    }
    const double height = crown - ground;
    std::vector<int> parents = parents_in(skeleton);
    std::vector<int> attached;
    for (const SkinnedBone& stray : bones) {
        // A shadow, a stand or scenery stays where it is. A toe is as flat, but small.
        const double size = glm::distance(stray.low, stray.high);
        const bool is_underfoot = stray.high.y < ground + kFlatHeights * height && size > kToeHeights * height;
        if (carried[stray.joint] || stays_root(character, weights, stray.joint) || is_underfoot ||
            size > 1.5 * height ||
            std::ranges::any_of(attached, [&](int top) { return is_ancestor(skeleton, top, stray.joint); }))
            continue;
        const bool above_hips = is_ancestor(skeleton, stray.joint, character.rig.hips);
        const Vec3 grip = stray.is_remote() || above_hips ? stray.centre : stray.head;
        const SkinnedBone* nearest = nullptr;
        for (const SkinnedBone& part : bones) {
            const Vec3 gap = glm::max(glm::max(part.low - stray.high, stray.low - part.high), Vec3(0));
            const bool hangs_from_it = !above_hips && is_ancestor(skeleton, stray.joint, part.joint);
            if (carried[part.joint] && !hangs_from_it && glm::length(gap) < 0.05 * height &&
                (nearest == nullptr || part.distance(grip, 0) < nearest->distance(grip, 0)))
                nearest = &part;
        }
        if (nearest == nullptr) continue;
        if (above_hips) {
            // All else that hangs from it stays behind, as controls and detached feet must.
            for (int& parent : parents) parent = parent == stray.joint ? parents[stray.joint] : parent;
        } else {
            attached.push_back(stray.joint);
        }
        hang(parents, stray.joint, above_hips ? character.rig.hips : nearest->joint);
    }
    attach_rest_of_props(character, weights, attached, parents);
    return parents == parents_in(skeleton) ? std::vector<int>() : parents;
}

}  // namespace rigbake
