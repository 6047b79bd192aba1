#include "rigbake/retarget/retarget.hpp"

#include "rigbake/analyse/floor.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/body/body_joint.hpp"
#include "rigbake/body/hierarchy.hpp"
#include "rigbake/body/legless.hpp"
#include "rigbake/body/limb.hpp"
#include "rigbake/body/rest_pose.hpp"
#include "rigbake/body/roles/stance.hpp"
#include "rigbake/maths/two_bone.hpp"
#include "rigbake/retarget/carry_props.hpp"
#include "rigbake/retarget/extras.hpp"
#include "rigbake/retarget/feet.hpp"
#include "rigbake/retarget/hips.hpp"
#include "rigbake/retarget/leg_fold.hpp"
#include "rigbake/retarget/legless_motion.hpp"
#include "rigbake/retarget/props.hpp"
#include "rigbake/retarget/transfer.hpp"

namespace rigbake {
namespace {

/// How far ahead of the ankle the foot pivots when its heel comes up.
double lever_of(const FootShape& foot) {
    return std::max(foot.ball.z + (foot.has_toes ? 0 : foot.tip.z), 1e-9);
}

/// Moves a limb's end towards `goal`, easing into full extension, and keeps its rotation.
void reach_for(PoseEditor& pose, const Limb& limb, const Vec3& goal) {
    const LimbStart start = start_limb(pose, limb);
    const Vec3 root = pose.position(limb.upper);
    const Extension extension = allowed_extension(start.extension, start.length, 0);
    const double distance = soft_limit(glm::distance(root, goal), extension.free, extension.limit);
    place_limb(pose, limb, start, root + unit_or(goal - root, kUp) * distance, start.rotation);
}

/// Both hands go through one map from the middle of the shoulders, so that what they hold together they still hold.
void place_hands(const Transfer& transfer, const std::array<Limb, 2>& arms, double amount, Pose& from, PoseEditor& to) {
    const auto middle = [](Pose& pose, const Rig& rig) {
        return (pose.position(rig.sides[0].upper_arm) + pose.position(rig.sides[1].upper_arm)) / 2.0;
    };
    const auto span = [&](Pose& pose, const Rig& rig) {
        const Side& side = rig.sides[0];
        return glm::distance(pose.position(side.upper_arm), pose.position(side.lower_arm)) +
               glm::distance(pose.position(side.lower_arm), pose.position(side.hand));
    };
    const Rig& source = transfer.source.rig;
    const double scale = span(to, transfer.target.rig) / std::max(span(from, source), 1e-12);
    for (std::size_t s = 0; s < arms.size(); ++s) {
        const Vec3 goal = middle(to, transfer.target.rig) +
                          transfer.turn * (from.position(source.sides[s].hand) - middle(from, source)) * scale;
        reach_for(to, arms[s], blend(to.position(arms[s].end), goal, amount));
    }
}

/// Roles take the source's change of size, against that of its hips. A joint's own children grow with it.
void carry_scale(const Transfer& transfer, Pose& from, PoseEditor& to) {
    const auto growth = [](Pose& pose, const Character& character, int joint) {
        const double rest = std::cbrt(std::abs(glm::determinant(character.rest[joint].basis)));
        return rest > 0 ? pose.size(joint) / rest : 1;
    };
    const double whole = growth(from, transfer.source, transfer.source.rig.hips);
    for (const RolePair& pair : transfer.pairs) {
        const double wanted =
            blend(growth(from, transfer.source, pair.from), growth(from, transfer.source, pair.to), pair.share);
        const double now = growth(to, transfer.target, pair.target) * whole;
        if (now > 0 && std::abs(wanted / now - 1) > 1e-3)
            to.set_local_scale(pair.target, to.local(pair.target).scale * (wanted / now));
    }
}

bool scales_a_role(const Transfer& transfer, const Clip& clip) {
    return std::any_of(transfer.pairs.begin(), transfer.pairs.end(), [&](const RolePair& pair) {
        const Vec3 rest = transfer.source.skeleton[pair.to].rest.scale;
        return std::ranges::any_of(clip.tracks[pair.to].scale.values, [&](const Vec3f& scale) {
            return glm::distance(Vec3(scale), rest) > 0.01 * glm::length(rest);
        });
    });
}

/// From hip to ankle when the character stands as it was built to.
double standing_length(const Character& character) {
    const Side& side = character.rig.sides[0];
    return has_bent_stance(character)
               ? glm::distance(character.rest[side.upper_leg].position, character.rest[side.foot].position)
               : character.leg_length;
}

/// Where either has a bent stance, the target's leg keeps its own folds, and spans what the source's does.
void keep_stance(const Transfer& transfer, const FoldedLeg& leg, std::size_t side, Pose& from, PoseEditor& to) {
    const Side& theirs = transfer.source.rig.sides[side];
    const int thigh = leg.joints.front();
    const Quat foot = to.rotation(leg.joints.back());
    const Quat turn = to.rotation(thigh) * glm::conjugate(orientation(transfer.target.rest[thigh].basis));
    const Vec3 span = transfer.turn * (from.position(theirs.foot) - from.position(theirs.upper_leg)) * transfer.scale;
    fold_towards(to, transfer.target, leg, {}, turn, to.position(thigh) + span);
    to.orient(leg.joints.back(), foot);
}

void transfer_motion(const TransferSettings& settings, const Transfer& transfer, const Clip& clip, Clip& result) {
    const Character& source = transfer.source;
    const Character& target = transfer.target;
    std::vector<FoldedLeg> folded;
    if (has_bent_stance(source) || has_bent_stance(target))
        folded = {make_folded_leg(target, target.rig.sides[0], false),
                  make_folded_leg(target, target.rig.sides[1], false)};
    const bool scales = scales_a_role(transfer, clip);
    pose_roles(transfer, clip, result);
    Pose from(source.skeleton, clip);
    PoseEditor to(target.skeleton, result);
    PoseBlock source_block(source.skeleton, clip);
    BlockEditor target_block(target.skeleton, result);
    for (int first = 0; first < clip.frames; first += kBlockFrames) {
        const int count = source_block.load(first);
        target_block.load(first);
        place_hips(transfer, source_block, target_block, to);
        for (int f = first; f < first + count; ++f) {
            from.seek(f);
            to.seek(f);
            for (std::size_t s = 0; s < folded.size(); ++s) keep_stance(transfer, folded[s], s, from, to);
            if (scales) carry_scale(transfer, from, to);
            if (transfer.lift_scale) hold_down(transfer, *transfer.lift_scale, from, to);
        }
        target_block.load(first);  // Again, to see the edits.
        for (int s = 0; s < 2 && transfer.roll_share < 1; ++s) flatten_foot(transfer, s, source_block, target_block);
    }
    const auto both = [&](auto limb_of) {
        return std::array{limb_of(target, result, target.rig.sides[0]), limb_of(target, result, target.rig.sides[1])};
    };
    const std::array<Limb, 2> legs = both(leg_of);
    const std::array<Limb, 2> arms = settings.hands > 0 ? both(arm_of) : std::array<Limb, 2>();
    for (int f = 0; f < clip.frames; ++f) {
        from.seek(f);
        to.seek(f);
        for (std::size_t s = 0; s < legs.size() && settings.match_source; ++s) {
            // The steps have to be as long as the source's too.
            const Vec3 step =
                flattened(from.position(source.rig.sides[s].foot) - from.position(source.rig.sides[s].upper_leg));
            reach_for(to, legs[s], to.position(legs[s].end) + transfer.turn * step * (1 - transfer.scale));
        }
        if (settings.hands > 0) place_hands(transfer, arms, settings.hands, from, to);
    }
    if (settings.hands == 0) carry_props_clear(transfer, result);
    spread_twist(target, result);
    const std::vector<OtherPair> others = pair_others(settings, source, target);
    copy_others(transfer, clip, others, result);
    put_props_in_hands(transfer, clip, others, result);
}

/// On the same skeleton every joint simply goes where its namesake is. A clip that steps on a much lower floor is
/// raised.
void copy_motion(const TransferSettings& settings, const Transfer& transfer, const Clip& clip, Clip& result) {
    constexpr double kKneeDeepLegs = 0.4;  // Less may be meant, as when a body rises out of the ground.
    const Character& source = transfer.source;
    const Character& target = transfer.target;
    std::vector<int> partner = find_partners_by_name(source, target, true);
    for (const auto& [from, to] : settings.map) partner[resolve_joint(target, to)] = resolve_joint(source, from);
    Pose from(source.skeleton, clip);
    PoseEditor to(target.skeleton, result);
    const double rise = transfer.target_ground - transfer.source_ground;
    std::vector<double> rises(partner.size(), 0);
    const std::vector<bool> carried = carried_by_body(target);
    from.seek(0);
    for (int j = 0; j < target.skeleton.size() && rise > kKneeDeepLegs * target.leg_length; ++j) {
        // A root or a control may be on either floor.
        const double below = partner[j] == kNoJoint ? 0 : target.rest[j].position.y - from.position(partner[j]).y;
        if (carried[j] || std::abs(below - rise) < std::abs(below)) rises[j] = rise;
    }
    for (int f = 0; f < clip.frames; ++f) {
        from.seek(f);
        to.seek(f);
        for (int j = 0; j < target.skeleton.size(); ++j) {
            const int other = partner[j];
            if (other == kNoJoint || (clip.tracks[other].empty() && !target.skeleton[j].is_bone)) continue;
            if (!clip.tracks[other].scale.values.empty()) {
                to.set_local_scale(j, scaled_like(target.skeleton[j].rest.scale, source.skeleton[other].rest.scale,
                                                  from.local(other).scale));
            }
            const Vec3 place = from.position(other) + kUp * rises[j];
            if (glm::distance(to.position(j), place) > 1e-6 * target.leg_length) to.move_to(j, place);
            to.orient(j, from.rotation(other));
        }
    }
}

/// The height in the source's world that becomes the target's floor. Of steps on several levels, it is that of the
/// source's own floor if one is on it, and else that of the lowest.
double level_to_stand_on(const Character& source, const Gait& gait) {
    const double own_floor = source.ground.value_or(0);
    if (!gait.has_contacts()) return own_floor;
    const double floor = (gait.tilt * flattened(gait.hips(gait.own.first)) + gait.origin).y;
    double lowest = HUGE_VAL;
    for (const FootMotion& foot : gait.feet) {
        for (const Footfall& step : foot.contacts) {
            if (step.last < gait.own.first || step.first > gait.own.last) continue;
            if (step.height > 0 && std::abs(floor + step.height - own_floor) < FloorRules().meant_as_rest * gait.scale)
                return own_floor;
            lowest = std::min(lowest, step.height);
        }
    }
    // A loop that climbs has its floor under the cycle before its own. Feet that rest only on a rung are not lowered.
    return floor + (climb_of(gait, kUp) != 0 && lowest < HUGE_VAL ? lowest : 0);
}

/// The source's contacts, on the target's floor.
Contacts contacts_for(const Transfer& transfer, const Contacts& source) {
    const Affine to_target{
        glm::mat3_cast(transfer.turn) * Mat3(transfer.travel, 0, 0, 0, transfer.scale, 0, 0, 0, transfer.travel),
        kUp * (transfer.target_ground - transfer.source_ground * transfer.scale)};
    Contacts contacts = carry_contacts(source, to_target);
    contacts.roll_share = transfer.roll_share;
    const double support_scale = transfer.lift_scale.value_or(transfer.scale) / transfer.scale;
    for (Contact& contact : contacts.list) contact.height_legs *= support_scale;
    return contacts;
}

/// What kind of body it is, for an error.
std::string describe_body(const Character& character) {
    if (character.rig.has_legs()) return character.rig.quadruped ? "a four-legged animal" : "a humanoid";
    if (is_legless(character)) return "a humanoid";
    const int legs = count_standing_legs(character.skeleton, character.rest);
    const auto is_wing = [](const Joint& joint) { return names_wing(joint.name); };
    if (legs == 2 && std::ranges::any_of(character.skeleton.joints, is_wing))
        return "a two-legged creature with wings, such as a bird";
    return legs > 4 ? fmt::format("a creature with {} legs", legs) : "";
}

/// Roles that are merely missing get their own error, with the lines that would mend it.
void check_kinds(const Character& source, const Character& target) {
    const std::string from = describe_body(source);
    const std::string onto = describe_body(target);
    if (from.empty() || onto.empty() || (from == onto && (source.rig.has_legs() || is_legless(source)))) return;
    const std::string other = &source == &target ? "" : fmt::format("{} is {}, and ", source.file, from);
    throw UsageError(
        fmt::format("retargeting: {}{} is {}; motion is carried between two humanoids or two four-legged animals. If "
                    "one is misread, `rigbake init` writes its roles to correct",
                    other, target.file, onto));
}

}  // namespace

void check_transfer(const TransferSettings& settings, const Character& from, const Character& onto) {
    const Character& source = anatomical(from);
    const Character& target = anatomical(onto);
    check_kinds(source, target);
    bool moves_hands = settings.hands > 0;
    for (const ClipAdjustment& adjustment : settings.per_clip) {
        moves_hands = moves_hands || adjustment.hands.value_or(0) > 0;
        for (const JointOffset& offset : adjustment.offsets.value_or(std::vector<JointOffset>()))
            static_cast<void>(resolve_joint(target, offset.joint));
    }
    for (const Character* body : {&target, &source}) {
        const bool needs_legs = !is_legless(*body);
        std::vector<std::string> roles{"hips"};
        for (const std::string side : kSideNames) {
            for (const char* part : {"_upper_leg", "_lower_leg", "_foot"}) {
                if (needs_legs) roles.push_back(side + part);
            }
            for (const char* part : {"_upper_arm", "_lower_arm", "_hand"}) {
                if (moves_hands || target.rig.quadruped) roles.push_back(side + part);
            }
        }
        require_roles(*body, roles, "retargeting");
    }
    if (body_joint(target) == kNoJoint)
        throw UsageError(fmt::format(
            "retargeting: the hips and legs of {} are in different trees; parent them to one root", target.file));
    static_cast<void>(pair_others(settings, source, target));
    for (const JointOffset& offset : settings.offsets) static_cast<void>(resolve_joint(target, offset.joint));
}

Clip retarget(const TransferSettings& settings, const Character& source, const Clip& clip, const Character& target) {
    if (is_legless(source) || is_legless(target)) return retarget_legless(settings, source, clip, target);
    const Gait gait = read_gait(source, clip, read_source_timeline(source, clip), {});
    const Clip standing = reference_clip(target);
    const std::vector<FootMotion> target_feet = read_feet(target, standing, {0, 0});
    Transfer transfer{source, target};
    for (const FootMotion& foot : gait.feet) transfer.source_feet.push_back(foot.shape);
    for (const FootMotion& foot : target_feet) transfer.target_feet.push_back(foot.shape);
    transfer.source_ground = level_to_stand_on(source, gait);
    transfer.target_ground =
        target.ground.value_or(std::min(lowest_height(target_feet[0].shape, target_feet[0].poses[0]),
                                        lowest_height(target_feet[1].shape, target_feet[1].poses[0])));

    Clip result = make_clip(clip.name, clip.duration, clip.fps, target.skeleton.size());
    const bool is_copy = is_same_skeleton(source, target);
    if (is_copy) {
        copy_motion(settings, transfer, clip, result);
    } else if (target.rig.quadruped) {
        result.tracks = standing.tracks;
        transfer.turn = yaw_rotation(heading_of(target.forward) - heading_of(source.forward));
        transfer_four_legs(settings, transfer, clip, result);
    } else {
        // Joints that nothing drives keep the reference pose, which need not be the nodes' own.
        result.tracks = standing.tracks;
        const bool by_fingers = has_knuckles(source.rig) && has_knuckles(target.rig);
        transfer.turn = yaw_rotation(facing_of(target) - facing_of(source));
        transfer.scale = standing_length(target) / standing_length(source);
        transfer.travel = settings.match_source ? 1 : transfer.scale;
        transfer.lift_scale = lift_scale_of(source, target);
        transfer.source_axes = read_anatomy(source, clip, transfer.source_feet, by_fingers);
        transfer.target_axes = read_anatomy(target, standing, transfer.target_feet, by_fingers);
        transfer.pairs = pair_roles(source, target);
        transfer.roll_share =
            std::min(1.0, lever_of(transfer.source_feet[0]) * transfer.scale / lever_of(transfer.target_feet[0]));
        transfer_motion(settings, transfer, clip, result);
        level_planted_feet(transfer, gait, result);
    }
    keep_skinned_root_near(target, result);
    std::vector<std::pair<int, Quat>> offsets;
    for (const JointOffset& offset : settings.offsets)
        offsets.emplace_back(resolve_joint(target, offset.joint), offset.rotation);
    PoseEditor pose(target.skeleton, result);
    for (int f = 0; f < result.frames && !offsets.empty(); ++f) {
        pose.seek(f);
        apply_offsets(pose, target, offsets);
    }
    result.contacts = clip.contacts;
    store_footsteps(gait, source.leg_length, result);
    result.contacts = contacts_for(transfer, result.contacts);
    if (!is_copy && !settings.match_source) fit_floor_speed(target, gait.first_frame, result);
    return result;
}

}  // namespace rigbake
