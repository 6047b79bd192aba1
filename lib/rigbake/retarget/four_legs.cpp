// Retargeting between four-legged animals.

#include "rigbake/body/body_joint.hpp"
#include "rigbake/retarget/extras.hpp"
#include "rigbake/retarget/leg_fold.hpp"
#include "rigbake/retarget/overhang.hpp"
#include "rigbake/retarget/transfer.hpp"

namespace rigbake {
namespace {

/// How far `hip` must come straight down to be within `reach` of `ankle`, or as near as that brings it. Metres.
double needed_drop(const Vec3& hip, const Vec3& ankle, double reach) {
    const Vec3 leg = ankle - hip;
    if (glm::dot(leg, leg) <= reach * reach * (1 + 1e-5)) return 0;
    return std::max(-leg.y - std::sqrt(std::max(reach * reach - leg.x * leg.x - leg.z * leg.z, 0.0)), 0.0);
}

/// The hind legs or the front ones, with the part of the trunk that carries them.
struct Girdle {
    int carrier = kNoJoint;
    Vec3 centre{0};      ///< Between the tops of the legs, in the reference pose.
    Vec3 in_carrier{0};  ///< The same in the carrier's space, so that shoulder blades do not move it.
    double height = 0;   ///< Above the ground that the reference pose stands on.
    std::vector<FoldedLeg> legs;
    std::array<int, 2> toes{kNoJoint, kNoJoint};
    std::vector<OuterPoint> skin;  ///< The target's: of both legs, above their paws.
};

std::vector<Girdle> girdles_of(const Character& character, const std::vector<FootShape>& feet, const Clip& clip,
                               double clip_ground) {
    const auto& [left, right] = character.rig.sides;
    const std::vector<Chain> legs = legs_of(character);
    std::vector<Girdle> girdles(2);
    double ground = 1e30;
    for (std::size_t g = 0; g < girdles.size(); ++g) {
        Girdle& girdle = girdles[g];
        int Side::*const top = g == 0 ? &Side::upper_leg : &Side::upper_arm;
        girdle.carrier = common_ancestor(character.skeleton, left.*top, right.*top);
        girdle.centre = middle_of(character.rest, character.rig, top);
        girdle.in_carrier = inverse(character.rest[girdle.carrier]) * girdle.centre;
        for (std::size_t s = 0; s < 2; ++s) {
            girdle.legs.push_back(make_folded_leg(character, character.rig.sides[s], g == 1));
            girdle.toes.at(s) = legs[2 * g + s].toes;
            ground = std::min(ground, character.rest[girdle.legs[s].joints.back()].position.y + feet[2 * g + s].heel.y);
        }
    }
    for (Girdle& girdle : girdles) {
        girdle.height = std::max(girdle.centre.y - ground, 1e-9);
        if (character.rest_source != "mean pose") continue;
        // A mean pose crouches, with its paws off the ground. The animal stands about as tall as the clip ever has it.
        std::vector<double> heights;
        Pose pose(character.skeleton, clip);
        for (int frame = 0; frame < clip.frames; frame += clip.frames / 100 + 1) {
            pose.seek(frame);
            heights.push_back(pose.to_world(girdle.carrier, girdle.in_carrier).y - clip_ground);
        }
        girdle.height = std::max(percentile(std::move(heights), 0.9), girdle.height / 2);
    }
    return girdles;
}

struct AnimalTransfer {
    const Transfer& transfer;
    std::vector<Girdle> source;
    std::vector<Girdle> target;
    std::vector<FootMotion> paws;  ///< The source's, in the world.
    /// For each end of the trunk and each frame: the metres that it comes down for its paws to reach the ground, or
    /// goes up for its legs to clear it.
    std::array<std::vector<double>, 2> drops;

    [[nodiscard]] double ratio(std::size_t g) const { return target[g].height / source[g].height; }
};

/// 1 for a trunk whose left is about level, even as it banks in a turn, and 0 for one that lies on its side.
double upright_share(const Vec3& left) {
    return 1 - smooth_step((std::abs(left.y) - 0.55) / 0.3);
}

Vec3 centre_of(Pose& pose, const Girdle& girdle) {
    return pose.to_world(girdle.carrier, girdle.in_carrier);
}

/// Each end of the trunk is as high, for its legs, as the source's. An end that rears up just follows the other.
void place_trunk(const AnimalTransfer& animals, Pose& from, PoseEditor& to) {
    constexpr double kMostPitch = 20 * kDegree;
    const Transfer& transfer = animals.transfer;
    std::array<double, 2> raised{};  // In standing heights.
    Vec3 middle(0);
    for (std::size_t g = 0; g < 2; ++g) {
        const Vec3 centre = centre_of(from, animals.source[g]);
        raised.at(g) = (centre.y - transfer.source_ground) / animals.source[g].height;
        middle += centre / 2.0;
    }
    const auto miss = [&](std::size_t g) {
        return transfer.target_ground + raised.at(g) * animals.target[g].height - animals.drops.at(g)[from.frame()] -
               centre_of(to, animals.target[g]).y;
    };
    const auto trunk = [&] { return centre_of(to, animals.target[1]) - centre_of(to, animals.target[0]); };
    const double rears =
        std::copysign(smooth_step((std::abs(raised[1] - raised[0]) - 0.15) / 0.35), raised[1] - raised[0]);
    const double pitch =
        std::clamp((miss(1) - miss(0)) / std::max(glm::length(trunk()), 1e-9), -kMostPitch, kMostPitch);
    const int body = body_joint(transfer.target);
    to.turn(body, rotation_about(unit_or(glm::cross(trunk(), kUp), kLeft), pitch * (1 - std::abs(rears))));

    const auto rest_middle = [](const std::vector<Girdle>& girdles) {
        return (girdles[0].centre + girdles[1].centre) / 2.0;
    };
    const Vec3 wanted =
        rest_middle(animals.target) + transfer.turn * (middle - rest_middle(animals.source)) * transfer.travel;
    const Vec3 now = centre_of(to, animals.target[0]) + trunk() / 2.0;
    to.move_to(body, to.position(body) + flattened(wanted - now) + kUp * blend(miss(0), miss(1), (1 - rears) / 2));
}

/// The source's changes of bend, joint by joint from the top, for a leg that may have more joints.
std::vector<double> matched_changes(const FoldedLeg& theirs, const FoldedLeg& own, std::vector<double> changes,
                                    double paw_bend, bool front) {
    // The only joint of a front leg may be a horse's knee, which is a wrist.
    if (front && changes.size() == 1 && theirs.sides[0] > 0 && own.sides.size() > 1 && own.sides[0] < 0)
        return {-changes[0] / 2, changes[0]};
    for (std::size_t i = 0; i < std::min(changes.size(), own.sides.size()); ++i)
        changes[i] *= theirs.sides[i] * own.sides[i] < 0 ? -1 : 1;
    // A hock closes with the knee above it. A wrist folds as the paw of a leg with none does, and never forwards.
    if (changes.size() == 1 && own.sides.size() > 1)
        changes.push_back(own.sides[1] != 0 ? changes[0] * own.sides[0] * own.sides[1] : 0.6 * std::max(paw_bend, 0.0));
    return changes;
}

/// How far a sole's axes are turned from the way that the animal faces. Two animals may splay their toes differently.
Quat splay_of(const Character& character, int paw, const FootShape& shape) {
    const Vec3 left = orientation(character.rest[paw].basis) * shape.foot_to_sole * kLeft;
    return yaw_rotation(heading_of(left) - heading_of(glm::cross(kUp, character.forward)));
}

/// The target's paw, with its ankle at the origin, turned as the source's is. One that is `grounded` lies flat or rolls
/// over its tip: it does not point its toes up or rock sideways, as captured paws do, and does not turn on its back.
FootPose turn_paw(const AnimalTransfer& animals, std::size_t g, std::size_t s, const FootPose& theirs,
                  double grounded) {
    const Transfer& transfer = animals.transfer;
    constexpr double kEasyPitch = 30 * kDegree;
    constexpr double kSteepest = 65 * kDegree;
    constexpr double kOverturned = 110 * kDegree;
    const FootShape& shape = transfer.target_feet[2 * g + s];
    const Quat their_splay =
        splay_of(transfer.source, animals.source[g].legs[s].joints.back(), transfer.source_feet[2 * g + s]);
    const Quat own_splay = splay_of(transfer.target, animals.target[g].legs[s].joints.back(), shape);
    const auto carried = [&](const Quat& their_sole) {
        const Quat sole = transfer.turn * their_sole * glm::conjugate(their_splay);
        const double pitch = pitch_of(sole);
        const double flat = -soft_limit(std::max(-pitch, 0.0), kEasyPitch, kSteepest) *
                            (1 - smooth_step((-pitch - kOverturned) / (kPi - kOverturned)));
        const Quat levelled = blend(kNoRotation, shortest_arc(sole * kLeft, pitch_axis(sole)), grounded);
        return rotation_about(pitch_axis(sole), (pitch - flat) * grounded) * levelled * sole * own_splay;
    };
    FootPose pose;
    pose.toes = carried(theirs.toes);
    // A paw of one bone, such as a hoof, lies on the ground as toes do.
    pose.foot = shape.has_toes ? carried(theirs.foot) : pose.toes;
    pose.ball = pose.foot * shape.ball;
    return pose;
}

/// A shoulder blade takes a share of its leg's swing, and turns towards a paw that the leg alone would hardly reach.
void swing_blade(const Character& character, int blade, const FoldedLeg& leg, const Quat& turn, const Vec3& goal,
                 PoseEditor& pose) {
    constexpr double kSwingShare = 0.2;
    constexpr double kMostSwing = 22 * kDegree;
    constexpr double kEasyReach = 0.92;  // Of the leg's longest.
    if (blade == kNoJoint) return;
    const Vec3 hinge = turn * leg.hinge;
    const Vec3 top = pose.position(leg.joints[0]);
    const Vec3 bone = top - pose.position(blade);
    const Vec3 hanging = turn * (character.rest[leg.joints.back()].position - character.rest[leg.joints[0]].position);
    // A collar bone that points sideways would only twist the skin.
    const double sideways = std::abs(glm::dot(unit_or(bone, hinge), hinge));
    const double swing = kSwingShare * (1 - sideways * sideways) *
                         glm::dot(glm::cross(unit_or(hanging, -kUp), unit_or(goal - top, -kUp)), hinge);
    const Vec3 swung = rotation_about(hinge, swing) * bone;
    const Vec3 reach = goal - pose.position(blade) - swung;
    const double excess = std::max(glm::length(reach) - kEasyReach * leg.longest, 0.0);
    // One damped step of Newton's method. `gain` is the metres that a radian brings the leg's top nearer.
    const double gain = glm::dot(unit_or(reach, -kUp), glm::cross(hinge, swung));
    const double angle = swing + excess * gain / (gain * gain + std::pow(0.15 * leg.longest, 2));
    pose.turn(blade, rotation_about(hinge, kMostSwing * std::tanh(angle / kMostSwing)));
}

/// Returns how far the top of the leg would have to come down for a paw that is on the ground to be in easy reach.
double place_paw(const AnimalTransfer& animals, std::size_t g, std::size_t s, Pose& from, PoseEditor& to) {
    // In standing heights.
    constexpr double kGroundedBelow = 0.2;
    constexpr double kBearsBelow = 0.1;
    const Transfer& transfer = animals.transfer;
    const Girdle& source = animals.source[g];
    const Girdle& target = animals.target[g];
    const FoldedLeg& theirs = source.legs[s];
    const FoldedLeg& own = target.legs[s];
    const int their_paw = theirs.joints.back();
    const int paw = own.joints.back();
    const Quat their_turn = turn_from_rest(from, transfer.source, source.carrier);
    const Quat own_turn = turn_from_rest(to, transfer.target, target.carrier);

    // Against the body, the paw moves from its own place as the source's does from its own.
    const Vec3 their_rest = transfer.source.rest[their_paw].position - source.centre;
    const Vec3 own_rest = transfer.target.rest[paw].position - target.centre;
    const Vec3 reach = transfer.turn * (from.position(their_paw) - centre_of(from, source));
    const Vec3 with_body =
        reach * animals.ratio(g) + own_turn * (own_rest - transfer.turn * their_rest * animals.ratio(g));
    // Under a body that stands, all four share one length of stride, and keep their height above the ground.
    const Vec3 left = own_turn * own.hinge;
    const Quat heading = yaw_rotation(heading_of(left) - heading_of(own.hinge));
    const FootMotion& motion = animals.paws[2 * g + s];
    const FootPose& their_pose = motion.poses[from.frame()];
    const double lift = std::max(lowest_height(motion.shape, their_pose) - transfer.source_ground, 0.0) / source.height;
    const double stands = upright_share(left) * (1 - smooth_step((lift - 0.3) / 0.4));
    const FootShape& shape = transfer.target_feet[2 * g + s];
    const FootPose turned =
        turn_paw(animals, g, s, their_pose, stands * (1 - smooth_step(lift / kGroundedBelow - 0.25)));
    const Vec3 centre = centre_of(to, target);
    const Vec3 on_ground =
        flattened(reach * transfer.travel + heading * (own_rest - transfer.turn * their_rest * transfer.travel)) +
        kUp * (transfer.target_ground + lift * target.height - lowest_height(shape, turned) - centre.y);
    const Vec3 goal = centre + blend(with_body, on_ground, stands);
    if (g == 1) swing_blade(transfer.target, transfer.target.rig.sides[s].shoulder, own, own_turn, goal, to);

    const Quat paw_change =
        glm::conjugate(turn_from_rest(from, transfer.source, theirs.joints[theirs.joints.size() - 2])) *
        turn_from_rest(from, transfer.source, their_paw);
    const std::vector<double> changes = matched_changes(theirs, own, bend_changes(theirs, from, their_turn),
                                                        glm::dot(to_axis_angle(paw_change), theirs.hinge), g == 1);
    fold_towards(to, transfer.target, own, changes, own_turn, goal);
    to.orient(paw, turned.foot * glm::conjugate(shape.foot_to_sole));
    if (shape.has_toes) to.orient(target.toes.at(s), turned.toes * glm::conjugate(shape.toes_to_sole));
    const double stance =
        glm::distance(transfer.target.rest[own.joints[0]].position, transfer.target.rest[paw].position);
    return needed_drop(to.position(own.joints[0]), goal, std::max(0.97 * own.longest, stance)) * stands *
           (1 - smooth_step(lift / kBearsBelow));
}

/// A head that the source holds low is meant to reach the ground, and that of a lying animal is `body_contact`'s to
/// settle.
void lift_overhangs(const AnimalTransfer& animals, const Overhang& tail, const Overhang& neck, Pose& from,
                    PoseEditor& to) {
    // In standing heights: room for planting to lower the body over a long stride.
    constexpr double kClearance = 0.2;
    const Transfer& transfer = animals.transfer;
    const auto standing = [&](std::size_t g) {
        const Girdle& girdle = animals.target[g];
        return smooth_step(((centre_of(to, girdle).y - transfer.target_ground) / girdle.height - 0.25) / 0.25);
    };
    if (!tail.points.empty())
        lift_off_ground(transfer, tail, kClearance * animals.target[0].height * standing(0), 1, to);
    if (neck.points.empty()) return;
    const double head = (from.position(transfer.source.rig.head).y - transfer.source_ground) / animals.source[1].height;
    lift_off_ground(transfer, neck, kClearance * animals.target[1].height * smooth_step((head - 0.4) / 0.2),
                    standing(1), to);
}

std::vector<OuterPoint> leg_skin(const Character& character, const Girdle& girdle) {
    const auto is_or_under = [&](int top, int joint) {
        return top == joint || is_ancestor(character.skeleton, top, joint);
    };
    return outer_points(character, [&](int joint) {
        return std::ranges::any_of(girdle.legs, [&](const FoldedLeg& leg) {
            return is_or_under(leg.joints.front(), joint) && !is_or_under(leg.joints.back(), joint);
        });
    });
}

/// How far one end of an upright trunk has to go up to keep its knees, hocks or elbows off the ground. Thick legs on a
/// short animal have less room in a crouch than the source's had.
double needed_rise(const AnimalTransfer& animals, std::size_t g, Pose& from, Pose& to) {
    constexpr double kRoom = 0.1;  // In standing heights: for planting to lower the body.
    const Transfer& transfer = animals.transfer;
    const Girdle& girdle = animals.target[g];
    double theirs = HUGE_VAL;
    for (const FoldedLeg& leg : animals.source[g].legs) {
        for (std::size_t i = 1; i + 1 < leg.joints.size(); ++i)
            theirs = std::min(theirs, from.position(leg.joints[i]).y - transfer.source_ground);
    }
    const double room = std::clamp(theirs / animals.source[g].height - kRoom / 2, 0.0, kRoom) * girdle.height;
    double rise = 0;
    for (const auto& [joint, local] : girdle.skin) {
        const double standing = (transfer.target.rest[joint] * local).y - transfer.target_ground;
        rise = std::max(rise, std::min(room, standing / 3) + transfer.target_ground - to.to_world(joint, local).y);
    }
    const Quat turn = turn_from_rest(to, transfer.target, girdle.carrier);
    return rise * upright_share(turn * girdle.legs[0].hinge) * smooth_step(((turn * kUp).y + 0.2) / 0.3);
}

/// Metres, for each frame, that one end of the trunk should move.
struct GirdleNeeds {
    std::vector<double> drops;
    std::vector<double> rises;
};

/// Poses the trunk and the legs on every frame.
std::array<GirdleNeeds, 2> pose_animal(const AnimalTransfer& animals, const Clip& clip, Clip& result) {
    std::array<GirdleNeeds, 2> needs;
    pose_roles(animals.transfer, clip, result);
    Pose from(animals.transfer.source.skeleton, clip);
    PoseEditor to(animals.transfer.target.skeleton, result);
    for (int f = 0; f < clip.frames; ++f) {
        from.seek(f);
        to.seek(f);
        place_trunk(animals, from, to);
        for (std::size_t g = 0; g < 2; ++g) {
            const double left = place_paw(animals, g, 0, from, to);
            needs.at(g).drops.push_back(std::max(left, place_paw(animals, g, 1, from, to)));
            needs.at(g).rises.push_back(needed_rise(animals, g, from, to));
        }
    }
    return needs;
}

/// Legs that stand straighter than the source's cannot take its stride without a crouch. The stride is shortened until
/// that is slight, and each end of the trunk moves smoothly by what it still needs.
void fit_stride(const TransferSettings& settings, Transfer& transfer, const Clip& clip, const Clip& standing,
                AnimalTransfer& animals) {
    constexpr double kSlightCrouch = 0.06;  // In standing heights, on all but the longest steps.
    constexpr double kUsualShare = 0.95;
    constexpr double kShortestStride = 0.7;
    constexpr double kDeepestCrouch = 0.2;
    constexpr double kLeadS = 0.08;
    constexpr int kRisingRounds = 3;
    const auto try_pose = [&] {
        Clip trial = standing;
        return pose_animal(animals, clip, trial);
    };
    std::array<GirdleNeeds, 2> needs = try_pose();
    const auto crouch = [&](std::size_t g) {
        return percentile(needs.at(g).drops, kUsualShare) / animals.target[g].height;
    };
    if (const double deeper = std::max(crouch(0), crouch(1)); deeper > kSlightCrouch && !settings.match_source) {
        // A pendulum's end rises with the square of its swing.
        transfer.travel *= std::max(std::sqrt(kSlightCrouch / deeper), kShortestStride);
        needs = try_pose();
    }
    const bool loops = read_timeline(transfer.source, clip).rough_cycle.has_value();
    const int lead = std::max(static_cast<int>(std::lround(kLeadS * clip.fps)), 1);
    const auto add = [&](std::size_t g, const std::vector<double>& metres, double sign) {
        const std::vector<double> smooth = upper_envelope(metres, lead, loops);
        const double most = kDeepestCrouch * animals.target[g].height;
        std::vector<double>& drops = animals.drops.at(g);
        for (int f = 0; f < clip.frames; ++f) drops[f] = std::clamp(drops[f] + sign * smooth[f], -most, most);
    };
    for (std::size_t g = 0; g < 2; ++g) add(g, needs.at(g).drops, 1);
    // A knee rises by less than its hip does.
    for (int round = 0; round < kRisingRounds; ++round) {
        needs = try_pose();
        for (std::size_t g = 0; g < 2; ++g) add(g, needs.at(g).rises, -1);
    }
}

/// Axes that are the character's own in the reference pose, for every joint.
Anatomy axes_at_rest(const Character& character) {
    Anatomy axes;
    for (const Affine& joint : character.rest)
        axes.push_back(glm::conjugate(orientation(joint.basis)) * yaw_rotation(heading_of(character.forward)));
    return axes;
}

}  // namespace

void transfer_four_legs(const TransferSettings& settings, Transfer& transfer, const Clip& clip, Clip& result) {
    // A trunk this much shorter, for its legs, than the source's still has room for the whole stride.
    constexpr double kTrunkSlack = 1.15;
    const Character& source = transfer.source;
    const Character& target = transfer.target;
    AnimalTransfer animals{transfer,
                           girdles_of(source, transfer.source_feet, clip, transfer.source_ground),
                           girdles_of(target, transfer.target_feet, result, transfer.target_ground),
                           read_feet(source, clip, {0, clip.frames - 1}),
                           {}};
    for (Girdle& girdle : animals.target) girdle.skin = leg_skin(target, girdle);
    animals.drops.fill(std::vector<double>(clip.frames, 0));
    const auto trunk = [](const std::vector<Girdle>& girdles) {
        return glm::distance(girdles[0].centre, girdles[1].centre);
    };
    transfer.scale = std::min(animals.ratio(0), animals.ratio(1));
    transfer.travel = settings.match_source
                          ? 1
                          : std::min(transfer.scale, kTrunkSlack * trunk(animals.target) / trunk(animals.source));
    transfer.source_axes = axes_at_rest(source);
    transfer.target_axes = axes_at_rest(target);
    transfer.pairs = pair_trunks(source, target);
    fit_stride(settings, transfer, clip, result, animals);
    pose_animal(animals, clip, result);
    const Overhang tail = make_overhang(target, target.rig.tail, -target.forward);
    const Overhang neck = make_overhang(target, target.rig.neck, target.forward);
    Pose from(source.skeleton, clip);
    PoseEditor to(target.skeleton, result);
    for (int f = 0; f < clip.frames; ++f) {
        from.seek(f);
        to.seek(f);
        spare_tail(transfer, tail, to);
        lift_overhangs(animals, tail, neck, from, to);
    }
    copy_others(transfer, clip, pair_others(settings, source, target), result);
}

}  // namespace rigbake
