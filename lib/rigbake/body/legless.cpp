#include "rigbake/body/legless.hpp"

#include "rigbake/body/bone_ends.hpp"
#include "rigbake/body/hierarchy.hpp"
#include "rigbake/body/rest_pose.hpp"
#include "rigbake/body/roles/skinned_bones.hpp"

namespace rigbake {
namespace {

/// The bones outside the arms, with their skin. In a file that has none, each is only its joint.
std::vector<SkinnedBone> bones_beside_arms(const Character& body) {
    std::vector<SkinnedBone> bones = skinned_bones(body, weigh_joints(body.skeleton, *body.skin));
    const bool has_skin = !bones.empty();
    for (int j = 0; j < body.skeleton.size() && !has_skin; ++j) {
        const Vec3 at = body.rest[j].position;
        if (j == body.rig.hips || body.skeleton[j].is_bone) bones.push_back({j, at, at, at, at, 0, {}, std::nullopt});
    }
    for (const Side& side : body.rig.sides) {
        const std::vector<char> in_arm = branch_of(body.skeleton, side.upper_arm);
        std::erase_if(bones, [&](const SkinnedBone& bone) { return in_arm[bone.joint] != 0; });
    }
    return bones;
}

/// From the shoulders down to the lowest of `bones` that the hips carry. Metres.
double trunk_depth(const Character& body, const std::vector<SkinnedBone>& bones) {
    const double shoulders = middle_of(body.rest, body.rig, &Side::upper_arm).y;
    double depth = 0;
    for (const SkinnedBone& bone : bones) {
        if (bone.joint == body.rig.hips || is_ancestor(body.skeleton, body.rig.hips, bone.joint))
            depth = std::max(depth, shoulders - bone.low.y);
    }
    return depth;
}

bool names_side_of_leg(const Joint& joint) {
    const NameReading name = read_joint_name(joint.name);
    return name.side != kCentre && (name.suggests("upper_leg") || name.suggests("lower_leg") || name.suggests("foot"));
}

/// Whether bones on both sides of the body reach into the lower half of its trunk, and are not named as its clothes.
bool has_low_pair(const Character& body, const std::vector<SkinnedBone>& bones, double depth) {
    constexpr double kOffCentre = 0.05;  // Of the shoulders' width. A person's legs are five times as far out.
    const Vec3 across = across_body(body.rest, body.rig);
    const Vec3 shoulders = middle_of(body.rest, body.rig, &Side::upper_arm);
    const int top = body.rig.head != kNoJoint ? body.rig.head : body.rig.hips;
    double leftmost = -HUGE_VAL;
    double rightmost = HUGE_VAL;
    for (const SkinnedBone& bone : bones) {
        const bool is_trunk = bone.joint == top || is_ancestor(body.skeleton, bone.joint, top) ||
                              std::ranges::any_of(body.rig.sides, [&](const Side& own) {
                                  return is_ancestor(body.skeleton, bone.joint, own.upper_arm);
                              });
        if (is_trunk || bone.low.y > shoulders.y - depth / 2 ||
            names_drapery(body.skeleton[bone.joint].name, body.skeleton[top].name))
            continue;
        const double side = glm::dot(bone.centre - shoulders, across) / glm::dot(across, across);
        leftmost = std::max(leftmost, side);
        rightmost = std::min(rightmost, side);
    }
    return leftmost > kOffCentre && rightmost < -kOffCentre;
}

/// From the shoulders down to where its soles would be: on the floor, unless it floats higher than legs would hold it.
double stand_in_reach(const Character& body) {
    constexpr double kMostDepths = 2.8;  // A person's shoulders are this many times as far above the soles as the hips.
    const double depth = trunk_depth(body, bones_beside_arms(body));
    const double above_floor = middle_of(body.rest, body.rig, &Side::upper_arm).y;
    return body.ground ? std::clamp(above_floor, depth, kMostDepths * depth) : kMostDepths * depth;
}

Character add_stand_in_legs(const Character& body) {
    // A person's, as shares of the height of the shoulders.
    constexpr double kThighHeight = 0.64;
    constexpr double kLegLength = 0.587;
    constexpr double kThighOut = 0.065;
    const double reach = stand_in_reach(body);
    const double leg = kLegLength * reach;
    const int hips = body.rig.hips;
    const int above = body.skeleton[hips].parent;
    const double soles = middle_of(body.rest, body.rig, &Side::upper_arm).y - reach;
    // The added joints have the axes of the hips' parent, whose scale may be uneven.
    const Affine parent = above == kNoJoint ? Affine() : body.rest[above];
    const Affine to_parent = inverse(parent);
    const Vec3 place = flattened(body.rest[hips].position) + kUp * (soles + kThighHeight * reach);
    Character whole = body;
    const int pelvis = body.skeleton.size();
    whole.skeleton.joints.push_back({"stand-in pelvis", above, {to_parent * place}, true});
    whole.rest.push_back({parent.basis, place});
    whole.rig.hips = pelvis;
    whole.rig.spine.insert(whole.rig.spine.begin(), hips);
    for (std::size_t s = 0; s < kSideNames.size(); ++s) {
        const auto add = [&](const char* part, int from, const Vec3& offset) {
            return append_joint(
                whole, {fmt::format("stand-in {} {}", kSideNames.at(s), part), from, {to_parent.basis * offset}, true});
        };
        Side& side = whole.rig.sides.at(s);
        side.upper_leg =
            add("thigh", pelvis, glm::cross(kUp, body.forward) * ((s == 0 ? kThighOut : -kThighOut) * reach));
        side.lower_leg = add("shin", side.upper_leg, -kUp * (leg / 2));
        side.foot = add("foot", side.lower_leg, -kUp * (leg / 2));
    }
    whole.legless = false;
    whole.leg_length = leg;
    whole.ground = soles;
    std::vector<int> parents = parents_in(whole.skeleton);
    parents[hips] = pelvis;
    std::vector<int> order;
    Character standing = with_parents(whole, parents, order);
    return as_in_file(body.skeleton, body.skin, std::move(standing), std::move(order));
}

}  // namespace

bool has_legless_build(const Character& body) {
    constexpr double kMostStoop = 35 * kDegree;
    constexpr double kLeastDepth = 0.4;  // Of the shoulders' width. Less is the collar of a pair of arms.
    const Rig& rig = body.rig;
    const auto is_carried = [&](int joint) { return is_ancestor(body.skeleton, rig.hips, joint); };
    const auto has_only_arm = [&](const Side& side) {
        return is_carried(side.upper_arm) && is_ancestor(body.skeleton, side.upper_arm, side.lower_arm) &&
               std::max({side.upper_leg, side.lower_leg, side.foot}) == kNoJoint;
    };
    if ((rig.head != kNoJoint && !is_carried(rig.head)) || !std::ranges::all_of(rig.sides, has_only_arm) ||
        std::ranges::any_of(body.skeleton.joints, names_side_of_leg))
        return false;
    const Vec3 across = across_body(body.rest, body.rig);
    if (glm::length(across) == 0 || std::abs(elevation_of(across)) > kMostStoop ||
        angle_between(up_body(body.rest, rig), kUp) > kMostStoop)
        return false;
    const std::vector<SkinnedBone> bones = bones_beside_arms(body);
    const double depth = trunk_depth(body, bones);
    // A head with no joint of its own is skin that rises above the shoulders.
    const auto holds_head = [&](const SkinnedBone& bone) {
        return bone.high.y - middle_of(body.rest, rig, &Side::upper_arm).y > kLeastDepth * glm::length(across);
    };
    return depth > kLeastDepth * glm::length(across) &&
           (rig.head != kNoJoint || std::ranges::any_of(bones, holds_head)) && !has_low_pair(body, bones, depth);
}

bool is_legless(const Character& body) {
    return body.legless;
}

Character with_stand_in_legs(const Character& body) {
    return body.on_stand_in_legs.get([&] { return add_stand_in_legs(body); });
}

}  // namespace rigbake
