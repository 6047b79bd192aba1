// Retargeting between four-legged animals.

#include "rigbake/body/body_joint.hpp"
#include "rigbake/retarget/extras.hpp"
#include "rigbake/retarget/leg_fold.hpp"
#include "rigbake/retarget/transfer.hpp"

namespace rigbake {
namespace {

/// The hind legs or the front ones, with the part of the trunk that carries them.
struct Girdle {
    int carrier = kNoJoint;
    Vec3 centre{0};      ///< Between the tops of the legs, in the reference pose.
    Vec3 in_carrier{0};  ///< The same in the carrier's space, so that shoulder blades do not move it.
    double height = 0;   ///< Above the ground that the reference pose stands on.
    std::vector<FoldedLeg> legs;
    std::array<double, 2> paw_heights{};  ///< Of the paw joints when they stand flat.
};

std::vector<Girdle> girdles_of(const Character& character, const std::vector<FootShape>& feet, const Clip& clip,
                               double clip_ground) {
    const auto& [left, right] = character.rig.sides;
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
            girdle.paw_heights.at(s) = -feet[2 * g + s].heel.y;
            ground =
                std::min(ground, character.rest[girdle.legs[s].joints.back()].position.y - girdle.paw_heights.at(s));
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

    [[nodiscard]] double ratio(std::size_t g) const { return target[g].height / source[g].height; }
};

Quat turn_from_rest(Pose& pose, const Character& character, int joint) {
    return pose.rotation(joint) * glm::conjugate(orientation(character.rest[joint].basis));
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
        return transfer.target_ground + raised.at(g) * animals.target[g].height - centre_of(to, animals.target[g]).y;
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
                                    double paw_bend) {
    for (std::size_t i = 0; i < std::min(changes.size(), own.sides.size()); ++i)
        changes[i] *= theirs.sides[i] * own.sides[i] < 0 ? -1 : 1;
    // A hock closes with the knee above it. A wrist folds as the paw of a leg with none does, and never forwards.
    if (changes.size() == 1 && own.sides.size() > 1)
        changes.push_back(own.sides[1] != 0 ? changes[0] * own.sides[0] * own.sides[1] : 0.6 * std::max(paw_bend, 0.0));
    return changes;
}

void place_paw(const AnimalTransfer& animals, std::size_t g, std::size_t s, Pose& from, PoseEditor& to) {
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
    const double lift = from.position(their_paw).y - transfer.source_ground - source.paw_heights.at(s);
    const Vec3 centre = centre_of(to, target);
    const Vec3 on_ground =
        flattened(reach * transfer.travel + heading * (own_rest - transfer.turn * their_rest * transfer.travel)) +
        kUp * (transfer.target_ground + target.paw_heights.at(s) + lift * animals.ratio(g) - centre.y);
    const double stands =
        (1 - smooth_step((std::abs(left.y) - 0.4) / 0.4)) * (1 - smooth_step((lift / source.height - 0.3) / 0.4));

    const Quat paw_change =
        glm::conjugate(turn_from_rest(from, transfer.source, theirs.joints[theirs.joints.size() - 2])) *
        turn_from_rest(from, transfer.source, their_paw);
    const std::vector<double> changes = matched_changes(theirs, own, bend_changes(theirs, from, their_turn),
                                                        glm::dot(to_axis_angle(paw_change), theirs.hinge));
    fold_towards(to, transfer.target, own, changes, own_turn, centre + blend(with_body, on_ground, stands));
    const FootShape& their_shape = transfer.source_feet[2 * g + s];
    const FootShape& own_shape = transfer.target_feet[2 * g + s];
    // A sole's axes follow its toes, which two animals may splay differently.
    const auto splay = [](const Character& character, int joint, const FootShape& shape) {
        return heading_of(orientation(character.rest[joint].basis) * shape.foot_to_sole * kLeft) -
               heading_of(character.forward);
    };
    const Quat to_own =
        yaw_rotation(splay(transfer.target, paw, own_shape) - splay(transfer.source, their_paw, their_shape));
    to.orient(paw, transfer.turn * from.rotation(their_paw) * their_shape.foot_to_sole * to_own *
                       glm::conjugate(own_shape.foot_to_sole));
}

/// A neck or a tail, with the points of its skin that can be the lowest.
struct Overhang {
    int base = kNoJoint;
    Vec3 lift_axis{0};                         ///< In the reference pose: turning about it raises the far end.
    std::vector<std::pair<int, Vec3>> points;  ///< Each with the joint in whose space it is.
};

Overhang make_overhang(const Character& character, const std::vector<int>& chain, const Vec3& outwards) {
    if (chain.empty()) return {};
    const int base = chain[0];
    Overhang overhang{base, glm::cross(outwards, kUp), {}};
    // For each joint, its outermost vertex in each of the 26 directions of a cube's faces, edges and corners.
    std::map<int, std::vector<Vec3>> extremes;
    for (const Mesh& mesh : character.skin->meshes) {
        for (std::size_t v = 0; v < mesh.positions.size(); ++v) {
            const int joint = mesh.bones.empty() ? mesh.joint : mesh.bones[mesh.influences[v][0].bone].joint;
            if (!is_ancestor(character.skeleton, base, joint)) continue;
            const Vec3 point = posed_vertex(mesh, v, character.rest);
            std::vector<Vec3>& kept = extremes.try_emplace(joint, 27, point).first->second;
            for (int d = 0; d < 27; ++d) {
                const glm::ivec3 direction(d % 3 - 1, d / 3 % 3 - 1, d / 9 - 1);
                if (glm::dot(point - kept[d], Vec3(direction)) > 0) kept[d] = point;
            }
        }
    }
    for (const auto& [joint, points] : extremes) {
        for (const Vec3& point : points) overhang.points.emplace_back(joint, inverse(character.rest[joint]) * point);
    }
    return overhang;
}

/// A longer tail, or a larger head on shorter legs, is raised at its base until it clears the ground. Where the base
/// itself is low the animal is lying, which is `body_contact`'s to settle.
void lift_off_ground(const Transfer& transfer, const Overhang& overhang, double standing_height, double clearance,
                     PoseEditor& pose) {
    constexpr int kRounds = 4;
    if (overhang.points.empty()) return;
    const Vec3 base = pose.position(overhang.base);
    const double above = base.y - transfer.target_ground;
    const double height = above - std::min(clearance * standing_height, above / 2);
    const int carrier = transfer.target.skeleton[overhang.base].parent;
    const Vec3 axis = turn_from_rest(pose, transfer.target, carrier) * overhang.lift_axis;
    const double weight =
        smooth_step((above / standing_height - 0.25) / 0.2) * (1 - smooth_step((std::abs(axis.y) - 0.5) / 0.3));
    for (int round = 0; round < kRounds && weight > 0; ++round) {
        double angle = 0;
        for (const auto& [joint, point] : overhang.points) {
            const Vec3 arm = reject(pose.to_world(joint, point) - base, unit_or(flattened(axis), kLeft));
            if (-arm.y > height)
                angle = std::max(angle, std::acos(height / glm::length(arm)) - angle_between(arm, -kUp));
        }
        if (angle < 1e-4) break;
        pose.turn(overhang.base, rotation_about(unit_or(flattened(axis), kLeft), angle * weight));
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
    // In standing heights: room for planting to lower the body over a long stride.
    constexpr double kClearance = 0.2;
    const Character& source = transfer.source;
    const Character& target = transfer.target;
    const AnimalTransfer animals{transfer, girdles_of(source, transfer.source_feet, clip, transfer.source_ground),
                                 girdles_of(target, transfer.target_feet, result, transfer.target_ground)};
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
    const std::vector<OtherPair> others = pair_others(settings, source, target);
    const Overhang tail = make_overhang(target, target.rig.tail, -target.forward);
    const Overhang neck = make_overhang(target, target.rig.neck, target.forward);
    Pose from(source.skeleton, clip);
    PoseEditor to(target.skeleton, result);
    for (int f = 0; f < clip.frames; ++f) {
        from.seek(f);
        to.seek(f);
        pose_roles(transfer, from, to);
        place_trunk(animals, from, to);
        for (std::size_t k = 0; k < 4; ++k) place_paw(animals, k / 2, k % 2, from, to);
        lift_off_ground(transfer, tail, animals.target[0].height, kClearance, to);
        // A head that the source holds low is meant to reach the ground.
        const double head = (from.position(source.rig.head).y - transfer.source_ground) / animals.source[1].height;
        lift_off_ground(transfer, neck, animals.target[1].height, kClearance * smooth_step((head - 0.5) / 0.2), to);
        attach_ends(target, to);
        copy_others(source, clip, target, others, transfer.turn, transfer.scale, to);
    }
}

}  // namespace rigbake
