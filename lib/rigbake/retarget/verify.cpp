#include "rigbake/retarget/verify.hpp"

#include <set>

#include "rigbake/anim/pose.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/body/legless.hpp"
#include "rigbake/body/roles/attachment.hpp"
#include "rigbake/body/roles/skinned_bones.hpp"
#include "rigbake/body/skin_weights.hpp"
#include "rigbake/retarget/outer_points.hpp"
#include "rigbake/retarget/pairs.hpp"

namespace rigbake {
namespace {

constexpr int kVerifiedFrames = 6;
/// Trunks of other builds lean up to about this differently.
constexpr double kDoubtfulLean = 30 * kDegree;
constexpr double kWrongLean = 60 * kDegree;
/// A join that has opened by this share of the height is a tear.
constexpr double kTornHeights = 0.3;

std::string roles_advice(const Character& character) {
    return fmt::format(
        R"(check the roles that `rigbake init` writes for it, and correct them in "{}": {{"rig": {{...}}}})",
        character.config_section);
}

/// From the thighs to the shoulders, as an angle from the vertical.
double lean_of(const Rig& rig, const auto& position) {
    const auto& [left, right] = rig.sides;
    return angle_between(
        position(left.upper_arm) + position(right.upper_arm) - position(left.upper_leg) - position(right.upper_leg),
        kUp);
}

/// The lean that a body is built with, as a dinosaur's is: that of a skinned one on upright legs.
double built_lean(const Character& character) {
    constexpr double kUprightLeg = 35 * kDegree;
    const Rig& rig = character.rig;
    const Vec3 leg = middle_of(character.rest, rig, &Side::upper_leg) - middle_of(character.rest, rig, &Side::foot);
    const double lean = lean_of(rig, [&](int j) { return character.rest[j].position; });
    const bool is_built = !character.skin->meshes.empty() && character.rest_source != "source.rest_pose" &&
                          !rig.quadruped && angle_between(leg, kUp) < kUprightLeg;
    return is_built && lean > kDoubtfulLean ? lean : 0;
}

/// A body with no legs is kept over its floor, but what its hands hold is not.
void verify_hands_over_floor(const Character& target, const Clip& result, Notes& notes) {
    constexpr double kSunkHeights = 0.05;
    const std::vector<OuterPoint> points = outer_points(target, [&](int joint) {
        return std::ranges::any_of(
            target.rig.sides, [&](const Side& side) { return is_ancestor(target.skeleton, side.lower_arm, joint); });
    });
    const double floor = std::min(target.ground.value_or(0), 0.0);
    double depth = kSunkHeights * target.height;
    int deepest = kNoJoint;
    Pose pose(target.skeleton, result);
    for (int frame = 0; frame < result.frames; ++frame) {
        pose.seek(frame);
        for (const OuterPoint& point : points) {
            const double own = floor - pose.to_world(point.joint, point.local).y;
            if (own > depth) deepest = point.joint;
            depth = std::max(depth, own);
        }
    }
    if (deepest == kNoJoint) return;
    notes.warn(
        R"(in clip "{}" what "{}" of {} carries goes {:.0f} mm through the floor; raise that arm with retarget.offsets)",
        result.name, joint_label(target.skeleton, deepest), target.file, 1000 * depth);
}

/// A limb that was not found goes along with the trunk, and never bends.
void verify_named_limbs(const Character& target, Notes& notes) {
    const Skeleton& skeleton = target.skeleton;
    const Rig& rig = target.rig;
    if (!rig.has_legs() || !rig.has_upper_arms()) return;
    const std::vector<bool> is_driven = body_joints(target);
    std::vector<bool> in_limb(is_driven.size(), false);
    for (const Side& side : rig.sides) {
        for (const int top : {side.upper_leg, side.foot, side.shoulder, side.upper_arm, side.hand}) {
            if (top != kNoJoint) in_limb[top] = true;
        }
    }
    std::vector<std::string> idle;
    for (int j = 0; j < skeleton.size(); ++j) {
        const int parent = skeleton[j].parent;
        in_limb[j] = in_limb[j] || (parent != kNoJoint && in_limb[parent]);
        if (in_limb[j] || is_driven[j] || !skeleton[j].is_bone || !read_joint_name(skeleton[j].name).is_limb_bone() ||
            !has_skin_under(skeleton, *target.skin, j))
            continue;
        idle.push_back(joint_label(skeleton, j));
        in_limb[j] = true;  // Only the top of each is named.
    }
    if (idle.empty()) return;
    notes.warn("these joints of {} are named as limbs and move skin, but are in no limb that was found: {}; {}",
               target.file, quoted_list(idle, 4), roles_advice(target));
}

}  // namespace

void verify_skin_follows(const Character& target, Notes& notes) {
    constexpr double kMostLeftBehind = 0.5;
    const SkinWeights weights = weigh_joints(target.skeleton, *target.skin);
    const std::vector<bool> carried = carried_by_body(target);
    std::vector<std::string> left_behind;
    double lost = 0;
    double total = 0;
    for (int j = 0; j < target.skeleton.size(); ++j) {
        total += weights.own[j];
        const bool are_strays = j == target.rig.root && weights.own[j] < kStrayShare * weights.below[j];
        if (carried[j] || weights.own[j] == 0 || are_strays) continue;
        lost += weights.own[j];
        if (left_behind.size() < 8) left_behind.push_back(joint_label(target.skeleton, j));
    }
    if (left_behind.empty()) {
        verify_named_limbs(target, notes);
        return;
    }
    const std::string text = fmt::format(
        "{:.0f}% of the skin of {} is on {}, which the body does not carry; if that is part of the body, {}",
        std::ceil(100 * lost / total), target.file, quoted_list(left_behind, 6), roles_advice(target));
    // A whole body may stand beside scenery that has more vertices than it has.
    if (lost > kMostLeftBehind * total && !is_whole_body(target)) throw UsageError("retargeting: " + text);
    notes.warn("{}", text);
}

std::vector<SkinJoin> find_skin_joins(const Character& character) {
    const Skeleton& skeleton = character.skeleton;
    std::set<std::pair<int, int>> seen;
    std::vector<SkinJoin> joins;
    for (const Mesh& mesh : character.skin->meshes) {
        for (std::size_t v = 0; v < mesh.influences.size(); ++v) {
            const std::vector<Influence>& influences = mesh.influences[v];
            if (influences.size() < 2 || influences[1].weight < 0.3F) continue;
            const auto [a, b] =
                std::minmax({mesh.bones[influences[0].bone].joint, mesh.bones[influences[1].bone].joint});
            if (!seen.emplace(a, b).second) continue;
            // Joints of one limb or trunk stay together, and a skirt may stretch between the legs.
            const int fork = common_ancestor(skeleton, a, b);
            if (fork == character.rig.hips || is_ancestor(skeleton, character.rig.hips, fork)) continue;
            const Vec3 point = posed_vertex(mesh, v, character.rest);
            joins.push_back({a, b, inverse(character.rest[a]) * point, inverse(character.rest[b]) * point});
        }
    }
    return joins;
}

void verify_motion(const Character& source, const Clip& clip, const Character& target,
                   const std::vector<SkinJoin>& joins, const Clip& result, Notes& notes) {
    if (is_legless(target) && !is_same_skeleton(source, target)) verify_hands_over_floor(target, result, notes);
    Pose from(source.skeleton, clip);
    Pose to(target.skeleton, result);
    const auto has_trunk = [](const Rig& rig) { return rig.has_legs() && rig.has_upper_arms(); };
    const bool has_trunks = has_trunk(source.rig) && has_trunk(target.rig);
    double least_lean = has_trunks ? kPi : 0;  // A misread rig is off on every frame.
    const double built = has_trunks ? built_lean(source) - built_lean(target) : 0;
    for (int frame = 0; frame < clip.frames; frame += clip.frames / kVerifiedFrames + 1) {
        from.seek(frame);
        to.seek(frame);
        for (const SkinJoin& join : joins) {
            if (glm::distance(to.to_world(join.first, join.in_first), to.to_world(join.second, join.in_second)) <=
                kTornHeights * target.height)
                continue;
            notes.warn(R"(the skin of {} tears between "{}" and "{}"; {})", target.file,
                       joint_label(target.skeleton, join.first), joint_label(target.skeleton, join.second),
                       roles_advice(target));
            break;
        }
        if (!has_trunks) continue;
        least_lean = std::min(least_lean, std::abs(lean_of(source.rig, [&](int j) { return from.position(j); }) -
                                                   lean_of(target.rig, [&](int j) { return to.position(j); }) - built));
    }
    if (least_lean < kDoubtfulLean) return;
    const Character& suspect = source.rest_is_neutral && source.rest_source != "source.rest_pose" ? target : source;
    const std::string text = fmt::format(
        R"(in clip "{}" the trunk of {} leans at least {:.0f} degrees otherwise than that of {}; if the reference pose of {} is not a standing one, name a file in which it is, as "{}": {{"rest_pose": "FILE"}})",
        clip.name, target.file, least_lean / kDegree, source.file, suspect.file, suspect.config_section);
    if (least_lean > kWrongLean) throw UsageError("retargeting: " + text);
    notes.warn("{}", text);
}

}  // namespace rigbake
