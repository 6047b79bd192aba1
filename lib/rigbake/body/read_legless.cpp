#include "rigbake/body/read_legless.hpp"

#include "rigbake/body/hierarchy.hpp"
#include "rigbake/body/legless.hpp"
#include "rigbake/body/rest_pose.hpp"
#include "rigbake/body/roles/detect_shape.hpp"
#include "rigbake/body/roles/facing.hpp"
#include "rigbake/body/roles/head.hpp"
#include "rigbake/body/roles/skinned_bones.hpp"
#include "rigbake/body/standing.hpp"

namespace rigbake {
namespace {

/// With no thighs to show the hips, they are the top of the bones that carry the chest and any more of the skin.
int base_of_trunk(const Character& body, int chest) {
    const Skeleton& skeleton = body.skeleton;
    const SkinWeights weights = weigh_joints(skeleton, *body.skin);
    int base = chest;
    for (int j = skeleton[chest].parent; j != kNoJoint && skeleton[j].is_bone; j = skeleton[j].parent) {
        const NameReading name = read_joint_name(skeleton[j].name);
        const double strays = weights.own[j] < kStrayShare * weights.below[j] ? weights.own[j] : 0;
        if (name.is_trunk || (weights.below[j] - weights.below[base] - strays >= 1 && !name.suggests("root"))) base = j;
    }
    return base;
}

/// Finds the head and the hips, and then the roles that follow from them and the arms. Those in `given` stand.
void complete_trunk(Character& body, RoleMap given) {
    const std::vector<Clip> no_clips;
    const std::map<std::string, int> no_bones;
    const RigEvidence evidence{body.skeleton, body.rest, no_clips, *body.skin, no_bones};
    Rig rig = body.rig;
    int chest = common_ancestor(body.skeleton, rig.sides[0].upper_arm, rig.sides[1].upper_arm);
    if (rig.head != kNoJoint) chest = common_ancestor(body.skeleton, chest, rig.head);
    if (chest == kNoJoint) return;
    if (rig.hips == kNoJoint) rig.hips = base_of_trunk(body, chest);
    if (rig.head == kNoJoint) {
        std::vector<NameReading> names;
        for (const Joint& joint : body.skeleton.joints) names.push_back(read_joint_name(joint.name));
        Rig on_hips = rig;  // The thighs only show which way is up.
        for (Side& side : on_hips.sides) side.upper_leg = rig.hips;
        rig.head = head_from_shape(evidence, names, on_hips);
    }
    for (const Role& role : roles_of(rig)) {
        if (role.name == "hips" || role.name == "head" || role.name.ends_with("_arm") || role.name.ends_with("_hand"))
            given.emplace(role.name, role.joints);
    }
    Notes ignored;
    body.rig = detect_rig(evidence, given, ignored);
}

/// Whether the lowest of the skin is that of the arms, which may then be legs.
bool stands_on_arms(const Character& body) {
    const auto lowest = [&](int top) {
        double low = HUGE_VAL;
        for (const Vec3& point : skin_under(body.skeleton, *body.skin, body.rest, top)) low = std::min(low, point.y);
        return low;
    };
    return std::min(lowest(body.rig.sides[0].upper_arm), lowest(body.rig.sides[1].upper_arm)) <= lowest(body.rig.hips);
}

/// The nodes may hold a frame of some motion. The pose that the skin was bound in is then stood where they are.
void prefer_bind_pose(Character& body) {
    constexpr double kAsModelled = 5 * kDegree;
    const Rig& rig = body.rig;
    const auto is_modelled = [&](const std::vector<Affine>& pose) {
        return std::abs(elevation_of(across_body(pose, rig))) < kAsModelled &&
               bones_mirror(pose, rig, &Side::upper_arm, &Side::lower_arm, kAsModelled);
    };
    const std::optional<std::vector<Affine>> bind =
        is_modelled(body.rest) ? std::nullopt : bind_pose(body.skeleton, *body.skin);
    if (!bind) return;
    const std::vector<Affine> stood = stand_like(*bind, body.rest, rig);
    if (!is_modelled(stood)) return;
    const Affine shift{Mat3(1), body.rest[rig.hips].position - stood[rig.hips].position};
    const std::vector<char> in_body = branch_of(body.skeleton, rig.hips);
    Character bound = body;
    for (std::size_t j = 0; j < stood.size(); ++j) {
        if (in_body[j] != 0) bound.rest[j] = shift * stood[j];
    }
    keep_props_where_shown(bound);
    bound.rest_source = "bind pose";
    if (has_legless_build(bound)) body = std::move(bound);
}

/// By its shoulders, which may have been placed by eye. So it faces along an axis unless it clearly does not.
Vec3 forward_by_arms(const Character& body) {
    constexpr double kNearAxis = 20 * kDegree;
    const double heading = heading_of(glm::cross(across_body(body.rest, body.rig), kUp));
    const double axis = std::round(heading / (kPi / 2)) * kPi / 2;
    return yaw_rotation(std::abs(heading - axis) < kNearAxis ? axis : heading) * kForward;
}

/// Sides are often named as the screen shows them, and with no feet or knees there is little to say otherwise.
void check_facing_away(Character body, Notes& notes) {
    if (angle_between(body.forward, -kForward) > kPi / 4) return;
    body.on_stand_in_legs = {};  // The character may still gain a root.
    const Character carrier = with_stand_in_legs(body);
    const Character& standing = anatomical(carrier);
    if (weigh_facing({standing.skeleton, standing.rest, {}, *standing.skin, {}}, standing.rig) > kCloseEvidence) return;
    notes.warn("little shows which way the character faces; if \"{}\" is not its left arm, set the arms in source.rig",
               joint_label(body.skeleton, body.rig.sides[0].upper_arm));
}

}  // namespace

std::optional<Character> try_legless(const CharacterSource& source, const Character& plain, Notes& notes) {
    const auto has_leg_role = [](const Side& side) { return std::max(side.upper_leg, side.lower_leg) != kNoJoint; };
    if (std::ranges::any_of(anatomical(plain).rig.sides, has_leg_role)) return std::nullopt;
    Character body = anatomical(plain);
    const auto has_elbow = [](const Side& side) { return std::min(side.upper_arm, side.lower_arm) != kNoJoint; };
    const bool by_name = std::ranges::all_of(body.rig.sides, has_elbow);
    if (!by_name && (body.skin->meshes.empty() || !lone_arms_from_shape(body.skeleton, body.rest, body.rig)))
        return std::nullopt;
    std::vector<int> file_joints = file_joints_of(plain);
    RoleMap given;
    const std::vector<int> index = inverse_order(file_joints);
    for (const auto& [role, references] : source.rig) {
        std::vector<int>& joints = given[role];
        for (const JointRef& reference : references)
            joints.push_back(index[resolve_node(source.skeleton, source.file, reference)]);
    }
    complete_trunk(body, given);
    if (!has_legless_build(body) || (!by_name && stands_on_arms(body))) return std::nullopt;
    body.legless = true;
    if (source.rest_pose == nullptr) prefer_bind_pose(body);
    if (!source.forward) body.forward = forward_by_arms(body);
    if (!by_name) {
        notes.warn(
            R"(it has one pair of limbs, and "{}" is taken for its left arm; if that is wrong, set the arms or legs in source.rig)",
            joint_label(body.skeleton, body.rig.sides[0].upper_arm));
    } else if (!source.forward) {
        check_facing_away(body, notes);
    }
    notes.note("it has no legs, so it is retargeted by its trunk, head and arms, and has no footsteps");
    if (!plain.file_hierarchy) return body;
    return as_in_file(source.skeleton, plain.skin, std::move(body), std::move(file_joints));
}

}  // namespace rigbake
