#include "rigbake/body/read_foot_up.hpp"

#include "rigbake/body/bone_ends.hpp"
#include "rigbake/body/hierarchy.hpp"
#include "rigbake/body/roles/skinned_bones.hpp"

namespace rigbake {
namespace {

/// The skinned bones that lead from the top of the tree towards most of the skin.
std::vector<int> main_line(const Skeleton& skeleton, const SkinWeights& weights) {
    const auto carried = [&](int joint) { return weights.below[joint]; };
    std::vector<int> line;
    std::vector<int> next;
    for (int j = 0; j < skeleton.size(); ++j) {
        if (skeleton[j].parent == kNoJoint) next.push_back(j);
    }
    while (!next.empty()) {
        const int joint = std::ranges::max(next, {}, carried);
        if (weights.own[joint] > 0 || !line.empty()) line.push_back(joint);
        next = children_of(skeleton, joint);
    }
    return line;
}

/// The bones of a leg that climbs from the top of the tree, and last the pelvis. None if there is no such leg. It is
/// known by the other leg, which comes down from the pelvis and mirrors each joint but the toe's tip.
std::vector<int> find_climbing_leg(const Skeleton& skeleton, const Model& skin) {
    constexpr std::size_t kMostBones = 6;  // Toes, foot, hock, shin, thigh and a pelvic bone.
    constexpr double kMirrored = 0.1;      // Of the leg's height.
    const SkinWeights weights = weigh_joints(skeleton, skin);
    const std::vector<Affine> rest = rest_world(skeleton);
    std::vector<int> line = main_line(skeleton, weights);
    const auto at = [&](int joint) { return rest[joint].position; };
    const auto is_leg_below = [&](std::size_t count) {
        const int pelvis = line[count];
        const double height = at(pelvis).y - at(line[0]).y;
        if (height <= 0) return false;
        const auto has_twin = [&](int joint) {
            const Vec3 own = at(joint) - at(pelvis);
            for (int j = line[count - 1] + 1; j < skeleton.size(); ++j) {
                const Vec3 other = at(j) - at(pelvis);
                const double apart = glm::length(flattened(own - other));
                const double uneven = std::abs(glm::length(flattened(own)) - glm::length(flattened(other)));
                if (weights.own[j] > 0 && apart > kMirrored * height && uneven < kMirrored * apart &&
                    std::abs(own.y - other.y) < kMirrored * height && is_ancestor(skeleton, line[count - 1], j))
                    return true;
            }
            return false;
        };
        for (std::size_t i = 0; i < count; ++i) {
            if (weights.own[line[i]] == 0 || skeleton[line[i]].has_mesh || (i > 0 && !has_twin(line[i]))) return false;
        }
        return true;
    };
    for (std::size_t count = line.empty() ? 0 : std::min(kMostBones, line.size() - 1); count > 2; --count) {
        if (!is_leg_below(count)) continue;
        line.resize(count + 1);
        return line;
    }
    return {};
}

/// Moves a joint by `offset`, in its own space. Its children and its skin stay where they are.
void move_joint(int joint, const Vec3& offset, Skeleton& skeleton, Model& skin) {
    Transform& rest = skeleton.joints[joint].rest;
    rest.translation = to_affine(rest) * offset;
    for (const int child : children_of(skeleton, joint)) skeleton.joints[child].rest.translation -= offset;
    for (Mesh& mesh : skin.meshes) {
        for (SkinBone& bone : mesh.bones) {
            if (bone.joint == joint) bone.inverse_bind.position -= offset;
        }
    }
}

}  // namespace

std::optional<Character> try_foot_up(const CharacterSource& source, Notes& notes) {
    if (!source.vrm_bones.empty() || source.character) return std::nullopt;
    const std::vector<int> leg = find_climbing_leg(source.skeleton, source.skins);
    if (leg.empty()) return std::nullopt;
    Character whole;
    whole.skeleton = source.skeleton;
    whole.rest = rest_world(source.skeleton);
    whole.skin = std::make_shared<const Model>(source.skins);
    const int pelvis = leg.back();
    const std::size_t bones = leg.size() - 1;
    std::vector<int> parents = parents_in(source.skeleton);
    for (const int child : children_of(source.skeleton, leg[bones - 1])) parents[child] = pelvis;
    parents[pelvis] = parents[leg[0]];
    for (std::size_t i = 0; i < bones; ++i) parents[leg[i]] = leg[i + 1];
    std::vector<int> order;
    Character turned = with_parents(whole, parents, order);
    const std::vector<int> index = inverse_order(order);
    Model skin = *turned.skin;
    const auto far_end = [&](std::size_t i) { return source.skeleton[leg[i + 1]].rest.translation; };
    for (std::size_t i = 0; i < bones; ++i) move_joint(index[leg[i]], far_end(i), turned.skeleton, skin);

    auto rig = source.rig;
    for (auto& role : rig) {
        for (JointRef& joint : role.second)
            joint.name = joint_label(turned.skeleton, index[resolve_node(source.skeleton, source.file, joint)]);
    }
    Notes own_notes;
    const Character found = characterise({source.file,
                                          turned.skeleton,
                                          {},
                                          skin,
                                          source.vrm_bones,
                                          rig,
                                          source.rest_pose_place,
                                          source.rest_pose,
                                          source.forward},
                                         own_notes);
    Character body = anatomical(found);
    std::vector<int> file_joints = file_joints_of(found);
    for (int& joint : file_joints) joint = joint < std::ssize(order) ? order[joint] : joint;
    const auto climbs = [&](const Side& side) { return std::ranges::count(leg, file_joints[side.upper_leg]) > 0; };
    if (!body.rig.has_legs() || std::ranges::none_of(body.rig.sides, climbs)) return std::nullopt;

    // Each moved joint counts as an added one, and carries the file's own joint at its other end.
    const std::vector<int> in_body = inverse_order(file_joints);
    for (std::size_t i = 0; i < bones; ++i) {
        const int moved = in_body[leg[i]];
        file_joints[moved] = append_joint(body, {source.skeleton[leg[i]].name + "_own", moved, {-far_end(i)}, false});
        file_joints.push_back(leg[i]);
    }
    notes.append(own_notes);
    notes.warn(
        R"(its tree is taken to start at a foot, "{}", so that leg's bones turn about their other ends; check how it bends)",
        joint_label(source.skeleton, leg[0]));
    return as_in_file(source.skeleton, whole.skin, std::move(body), std::move(file_joints));
}

}  // namespace rigbake
