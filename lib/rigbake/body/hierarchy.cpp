#include "rigbake/body/hierarchy.hpp"

#include <numeric>

#include "rigbake/anim/pose.hpp"
#include "rigbake/body/one_bone_limbs.hpp"
#include "rigbake/body/roles/skinned_bones.hpp"
#include "rigbake/body/skin_weights.hpp"
#include "rigbake/body/stumps.hpp"

namespace rigbake {
namespace {

/// Empties a channel that never leaves the rest pose by more than conversions round it.
template <class T, class IsAtRest>
void drop_if_at_rest(Channel<T>& channel, IsAtRest is_at_rest) {
    if (std::all_of(channel.values.begin(), channel.values.end(), is_at_rest)) channel.values.clear();
}

/// An added joint may stand in for a bone of the file, which then hangs from it as a mere marker. For each joint of
/// `body`, that marker or kNoJoint.
std::vector<int> find_markers(const Skeleton& file, const Skeleton& body, const std::vector<int>& file_joints) {
    std::vector<int> markers(body.joints.size(), kNoJoint);
    for (int j = 0; j < body.size(); ++j) {
        const int parent = body[j].parent;
        if (parent != kNoJoint && file_joints[parent] >= file.size() && file_joints[j] < file.size() &&
            file[file_joints[j]].is_bone && !body[j].is_bone)
            markers[parent] = j;
    }
    return markers;
}

/// `order` has, for each joint of `to`, its index in `from`, which may lack some.
Clip convert_clip(const Skeleton& from, Clip clip, const Skeleton& to, const std::vector<int>& order) {
    const auto parent_in_from = [&](int j) { return to[j].parent == kNoJoint ? kNoJoint : order[to[j].parent]; };
    const std::vector<int> markers = find_markers(from, to, order);
    const auto is_placed = [&](int j) { return order[j] < from.size() || markers[j] != kNoJoint; };
    std::vector<int> rehung;
    for (int j = 0; j < to.size(); ++j) {
        if (markers[j] != kNoJoint || (order[j] < from.size() && parent_in_from(j) != from[order[j]].parent))
            rehung.push_back(j);
    }
    std::vector<Track> tracks(to.joints.size());
    Pose pose(from, clip);
    const auto world = [&](int j) -> Affine {
        if (j == kNoJoint) return pose.world(kNoJoint);
        if (markers[j] == kNoJoint) return pose.world(order[j]);
        return pose.world(order[markers[j]]) * inverse(to_affine(to[markers[j]].rest));
    };
    // Any other joint that `from` lacks stays at rest.
    const auto parents_world = [&](int j) {
        Affine below;
        for (j = to[j].parent; j != kNoJoint && !is_placed(j); j = to[j].parent) below = to_affine(to[j].rest) * below;
        return world(j) * below;
    };
    for (int frame = 0; frame < clip.frames; ++frame) {
        pose.seek(frame);
        for (const int j : rehung) {
            const Transform local = decompose(inverse(parents_world(j)) * world(j));
            tracks[j].translation.values.emplace_back(local.translation);
            tracks[j].rotation.values.emplace_back(local.rotation);
            tracks[j].scale.values.emplace_back(local.scale);
        }
    }
    for (int j = 0; j < to.size(); ++j) {
        if (tracks[j].empty()) {
            if (order[j] < from.size()) tracks[j] = std::move(clip.tracks[order[j]]);
            continue;
        }
        const Transform& rest = to[j].rest;
        const auto is_near = [](const Vec3& a, const Vec3& b) { return glm::distance(a, b) <= 1e-5 * glm::length(b); };
        drop_if_at_rest(tracks[j].translation, [&](const Vec3f& t) { return is_near(t, rest.translation); });
        drop_if_at_rest(tracks[j].scale, [&](const Vec3f& s) { return is_near(s, rest.scale); });
    }
    clip.tracks = std::move(tracks);
    const std::vector<int> index = inverse_order(order);
    for (Curve& curve : clip.curves) {
        if (curve.morph_joint != kNoJoint) curve.morph_joint = index[curve.morph_joint];
    }
    tidy_channels(clip);
    return clip;
}

bool moves_skin(const Character& character, int joint) {
    return has_skin_under(character.skeleton, *character.skin, joint);
}

/// Whether the skin of a foot reaches nearly up to its thigh.
bool is_whole_leg(const Character& body, int thigh, int foot) {
    constexpr double kNearlyUp = 0.9;
    const double level = blend(body.rest[foot].position.y, body.rest[thigh].position.y, kNearlyUp);
    return std::ranges::any_of(skin_under(body.skeleton, *body.skin, body.rest, foot),
                               [&](const Vec3& point) { return point.y > level; });
}

/// The roles that the first `count` joints play.
Rig without_joints_from(Rig rig, int count) {
    RoleMap roles;
    for (Role& role : roles_of(rig)) {
        std::erase_if(role.joints, [&](int joint) { return joint >= count; });
        roles[role.name] = role.joints;
    }
    set_roles(rig, roles);
    return rig;
}

}  // namespace

const Character& anatomical(const Character& character) {
    return character.file_hierarchy ? character.file_hierarchy->anatomical : character;
}

Clip to_anatomy(const Character& character, Clip clip) {
    if (!character.file_hierarchy) return clip;
    return convert_clip(character.skeleton, std::move(clip), anatomical(character).skeleton,
                        character.file_hierarchy->file_joints);
}

Clip to_file_hierarchy(const Character& character, Clip clip) {
    if (!character.file_hierarchy) return clip;
    const Character& body = anatomical(character);
    const std::vector<int>& file_joints = character.file_hierarchy->file_joints;
    const std::vector<int> markers = find_markers(character.skeleton, body.skeleton, file_joints);
    const auto in_file = [&](int joint) { return file_joints[markers[joint] == kNoJoint ? joint : markers[joint]]; };
    const auto is_added = [&](int joint) { return joint != kNoJoint && in_file(joint) >= character.skeleton.size(); };
    const auto restore = [&](int upper, int lower, int end, bool is_leg) {
        if (is_added(upper)) {
            // A foot or hand that floats stays where it is.
            if (!is_leg || !is_whole_leg(body, upper, end)) return;
            straighten_limb(body, lower, true, clip);
            fix_stump(body, upper, end, clip);
            return;
        }
        if (is_added(lower)) straighten_limb(body, lower, is_leg, clip);
        if (!is_leg || std::min(lower, end) == kNoJoint) return;
        // A shoe may be a mesh, or on a control, that only the anatomy hangs from the end.
        const bool is_bare = (is_added(end) || !moves_skin(character, in_file(end))) &&
                             std::ranges::none_of(children_of(body.skeleton, end), [&](int j) {
                                 return body.skeleton[j].has_mesh || moves_skin(body, j);
                             });
        if (is_bare && (is_added(lower) || moves_skin(body, end))) fix_stump(body, upper, end, clip);
    };
    for (const Side& side : body.rig.sides) {
        restore(side.upper_leg, side.lower_leg, side.foot, true);
        restore(side.upper_arm, side.lower_arm, side.hand, body.rig.quadruped);
    }
    return convert_clip(body.skeleton, std::move(clip), character.skeleton, inverse_order(file_joints));
}

Character with_parents(const Character& character, const std::vector<int>& parents, std::vector<int>& order) {
    order = parents_first(parents);
    const std::vector<int> index = inverse_order(order);
    // A joint that was added may come before its parent, as in a leg that was turned round.
    std::vector<Affine> world(parents.size());
    for (const int j : parents_first(parents_in(character.skeleton))) {
        const Joint& joint = character.skeleton[j];
        world[j] = joint.parent == kNoJoint ? to_affine(joint.rest) : world[joint.parent] * to_affine(joint.rest);
    }
    Character result = character;
    for (int j = 0; j < character.skeleton.size(); ++j) {
        Joint& joint = result.skeleton.joints[index[j]] = character.skeleton[j];
        if (parents[j] != joint.parent)
            joint.rest = decompose(parents[j] == kNoJoint ? world[j] : inverse(world[parents[j]]) * world[j]);
        joint.parent = parents[j] == kNoJoint ? kNoJoint : index[parents[j]];
        result.rest[index[j]] = character.rest[j];
    }
    result.rig = renumbered(character.rig, index);
    result.skin = std::make_shared<const Model>(renumbered(*character.skin, index));
    result.body_shape = {};
    result.on_stand_in_legs = {};
    result.file_hierarchy = nullptr;
    return result;
}

Character as_in_file(const Skeleton& skeleton, std::shared_ptr<const Model> skin, Character body,
                     std::vector<int> file_joints) {
    Character in_file = body;
    in_file.skeleton = skeleton;
    in_file.rig = without_joints_from(renumbered(body.rig, file_joints), skeleton.size());
    in_file.skin = std::move(skin);
    in_file.body_shape = {};
    in_file.on_stand_in_legs = {};
    for (std::size_t j = 0; j < file_joints.size(); ++j) in_file.rest[file_joints[j]] = body.rest[j];
    in_file.rest.resize(skeleton.size());
    in_file.file_hierarchy =
        std::make_shared<const FileHierarchy>(FileHierarchy{std::move(body), std::move(file_joints)});
    return in_file;
}

void set_anatomy(Character& character, const std::vector<int>& parents, int inserted) {
    const Character& before = anatomical(character);
    std::vector<int> index = character.file_hierarchy->file_joints;
    for (int& joint : index) joint += inserted != kNoJoint && joint >= inserted ? 1 : 0;
    Character whole = character;
    whole.skeleton.joints.resize(parents.size());
    whole.rest.resize(parents.size());
    for (int old = 0; old < before.skeleton.size(); ++old) {
        Joint& joint = whole.skeleton.joints[index[old]];
        joint.is_bone = before.skeleton[old].is_bone;
        if (index[old] < character.skeleton.size()) continue;
        joint = before.skeleton[old];
        joint.parent = parents[index[old]];
        whole.rest[index[old]] = before.rest[old];
    }
    whole.skin = std::make_shared<const Model>(renumbered(*before.skin, index));
    whole.rig = renumbered(before.rig, index);
    whole.rig.root = character.rig.root;
    FileHierarchy hierarchy;
    hierarchy.anatomical = with_parents(whole, parents, hierarchy.file_joints);
    character.file_hierarchy = std::make_shared<const FileHierarchy>(std::move(hierarchy));
}

std::vector<int> file_joints_of(const Character& character) {
    if (character.file_hierarchy) return character.file_hierarchy->file_joints;
    std::vector<int> same(character.skeleton.joints.size());
    std::iota(same.begin(), same.end(), 0);
    return same;
}

std::vector<int> anatomical_parents(const Character& character) {
    const Skeleton& skeleton = anatomical(character).skeleton;
    const std::vector<int> file_joints = file_joints_of(character);
    const auto in_file = [&](int j) { return j == kNoJoint ? j : file_joints[j]; };
    std::vector<int> parents(skeleton.joints.size());
    for (int j = 0; j < skeleton.size(); ++j) parents[in_file(j)] = in_file(skeleton[j].parent);
    return parents;
}

Rig renumbered(Rig rig, const std::vector<int>& index) {
    RoleMap roles;
    for (Role& role : roles_of(rig)) {
        for (int& joint : role.joints) joint = index[joint];
        roles[role.name] = role.joints;
    }
    set_roles(rig, roles);
    return rig;
}

Model renumbered(Model skin, const std::vector<int>& index) {
    for (Mesh& mesh : skin.meshes) {
        if (mesh.joint != kNoJoint) mesh.joint = index[mesh.joint];
        for (SkinBone& bone : mesh.bones) bone.joint = index[bone.joint];
    }
    return skin;
}

std::vector<int> inverse_order(const std::vector<int>& order) {
    std::vector<int> index(order.size());
    for (int i = 0; i < std::ssize(order); ++i) index[order[i]] = i;
    return index;
}

}  // namespace rigbake
