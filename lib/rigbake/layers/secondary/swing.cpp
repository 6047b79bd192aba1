// Each link is a pendulum on the end of the one before it. It is drawn towards its direction in the clip, and not
// towards its parent's, so that a long chain does not pass a growing swing down its length as a whip does.

#include "rigbake/layers/secondary/swing.hpp"

namespace rigbake {
namespace {

struct SwingRules {
    double gravity = 9.81;  ///< For a standard character.
    /// A link's pull back to its shape, in gravities. One that was modelled hanging is limp, and one that stands out
    /// must be stiff to do so.
    double limp = 0.12;
    double stiff = 3;
    double damping = 0.5;
    double air_drag = 1.5;           ///< The share of its velocity that it loses to the air in a second.
    double top_bend_cosine = -0.25;  ///< Against its anchor. Further round, its twist would be anybody's guess.
    double bend_cosine = 0.5;        ///< Against the link before it, so that a chain curves and does not kink.
    double step_cosine = 0.94;       ///< Against itself a step ago, so that a link that is pinched does not flip.
    double friction = 1;             ///< On the ground.
    double steepest_escape = 0.5;    ///< The sine at which it leaves a surface that its own joint is too near to.
};
constexpr SwingRules kSwingRules;

/// Settings of its own take the place of a file's.
bool swings_as_declared(const SpringLayer& settings, const SpringLink& link) {
    return link.declared != nullptr && !settings.frequency_hz && !settings.damping;
}

/// One link in one step.
struct Pendulum {
    const SpringLink& link;
    const LinkPose& pose;
    Quat above = kNoRotation;  ///< Its parent's turn.
    Vec3 pivot{0};
    double length = 0;  ///< Of the bone,
    double reach = 0;   ///< and to the bob.
    Vec3 ahead{0};      ///< Its direction in the clip,
    Vec3 carried{0};    ///< and as its parent has turned that.
};

/// As section "Inertia calculation" of VRMC_springBone 1.0 has it.
Vec3 declared_move(const SpringLayer& settings, const Pendulum& own, double seconds, Swing& swing) {
    const SpringBone& bone = *own.link.declared;
    if (bone.centre != kNoJoint) {
        const Quat turn = own.pose.centre_rotation * glm::conjugate(swing.centre_rotation);
        swing.bob = own.pose.centre + turn * (swing.bob - swing.centre);
        swing.move = turn * swing.move;
        swing.centre = own.pose.centre;
        swing.centre_rotation = own.pose.centre_rotation;
    }
    return swing.move * (1 - bone.drag) + (own.carried * bone.stiffness + bone.gravity * settings.gravity) * seconds;
}

/// The model has its sag in it already, so only the change in the direction of gravity bends a link.
Vec3 free_move(const SpringLayer& settings, const Pendulum& own, double scale, double seconds, const Swing& swing) {
    const double standard = kSwingRules.gravity * scale;
    const double gravity = standard * settings.gravity;
    const double hangs = glm::dot(own.pose.down, own.ahead);
    const double omega = 2 * kPi * settings.frequency_hz.value_or(0);
    const double stiffness =
        settings.frequency_hz ? omega * omega * own.reach
                              : standard * (kSwingRules.limp + kSwingRules.stiff * (hangs > 0 ? 1 - hangs * hangs : 1));
    const Vec3 pull =
        own.ahead * (stiffness + gravity * std::max(-hangs, 0.0)) - (kUp + reject(own.pose.down, own.ahead)) * gravity;
    const double damping =
        2 * settings.damping.value_or(kSwingRules.damping) * std::sqrt(glm::length(pull) / own.reach) * seconds;
    const Vec3 unswung_move = own.pivot + own.ahead * own.reach - swing.unswung;
    return (swing.move * (1 - kSwingRules.air_drag * seconds) + pull * (seconds * seconds) + unswung_move * damping) /
           (1 + damping);
}

/// The direction nearest to `direction` that has at least `least` along `normal`.
Vec3 tilted_to(const Vec3& direction, const Vec3& normal, double least) {
    if (glm::dot(direction, normal) >= least) return direction;
    return normal * least +
           unit_or(reject(direction, normal), any_perpendicular(normal)) * std::sqrt(1 - least * least);
}

/// Turns a link so that its point `lever` from the pivot comes `depth` out along `normal`.
Vec3 lifted(const Vec3& direction, double lever, const Vec3& normal, double depth) {
    return tilted_to(direction, normal,
                     std::min(glm::dot(direction, normal) + depth / lever, kSwingRules.steepest_escape));
}

Vec3 outside_colliders(const Pendulum& own, const SpringStage& stage, Vec3 direction) {
    const double radius = own.link.declared->radius;
    for (const int index : own.link.declared->colliders) {
        const SpringCollider& collider = stage.colliders()[index];
        const Vec3 tail = direction * own.length;
        Vec3 out = own.pivot + tail - collider.start;
        double gap = glm::dot(out, collider.end) - radius;
        if (collider.is_plane) {
            out = collider.end;
        } else {
            const Vec3 shaft = collider.end - collider.start;
            if (shaft != Vec3(0)) out -= shaft * std::clamp(glm::dot(out, shaft) / glm::dot(shaft, shaft), 0.0, 1.0);
            const double reach = collider.radius + radius;
            if (!collider.keeps_inside && glm::dot(out, out) >= reach * reach) continue;
            gap = collider.keeps_inside ? collider.radius - radius - glm::length(out) : glm::length(out) - reach;
            out = unit_or(out, kUp) * (collider.keeps_inside ? -1.0 : 1.0);
        }
        if (gap < 0) direction = unit_or(tail - out * gap, direction);
    }
    return direction;
}

Quat rotation_of(const Pendulum& own, const Vec3& direction) {
    return shortest_arc(own.carried, direction) * own.above * own.pose.rotation;
}

/// A strand slides off what it meets. A panel is sewn to those beside it, so it can only be lifted; and the hands are
/// outside it.
Vec3 outside_body(const Pendulum& own, SpringStage& stage, Vec3 direction) {
    const std::optional<Vec3>& outwards = own.link.outwards;
    Quat rotation = outwards ? rotation_of(own, direction) : kNoRotation;
    for (std::size_t k = 0; k < kSpringObstacles.size(); ++k) {
        if (outwards && kSpringObstacles[k].kind == PartKind::forearm) continue;
        // Its probes are on its outer half.
        if (!stage.is_near(k, own.pivot + direction * own.length,
                           std::max(own.length / 2, own.link.width) + own.link.thickness))
            continue;
        for (const LinkProbe& probe : own.link.probes) {
            const double lever = own.length * probe.along;
            const Vec3 aside = probe.aside != Vec3(0) ? rotation * probe.aside : Vec3(0);
            const std::optional<SurfaceGap> gap =
                stage.body_gap(k, own.pivot + direction * lever + aside, probe.least_gaps[k]);
            if (!gap) continue;
            direction = lifted(direction, lever, outwards ? rotation * *outwards : gap->normal,
                               probe.least_gaps[k] - gap->distance);
            if (outwards) rotation = rotation_of(own, direction);
        }
    }
    return direction;
}

/// `bob` is where it was a step ago, which friction holds it to.
Vec3 above_ground(const Pendulum& own, const SpringStage& stage, const Vec3& bob, const Vec3& given) {
    Vec3 direction = given;
    const Plane ground = stage.ground_at(own.pivot + direction * own.length);
    // Its outline comes lower as it is laid flatter, so it is lifted twice.
    for (int pass = 0; pass < 2; ++pass) {
        const double height =
            glm::dot(own.pivot + direction * own.length - ground.point, ground.normal) + own.link.sunk;
        if (height >= own.link.width) break;
        const double depth = rim_depth(own.link, glm::conjugate(rotation_of(own, direction)) * -ground.normal) - height;
        direction = lifted(direction, own.length, ground.normal, depth);
    }
    if (direction == given) return direction;
    const Vec3 slip = reject(direction - (bob - own.pivot) / own.reach, ground.normal);
    const double held = std::min(glm::length(slip), kSwingRules.friction * glm::dot(direction - given, ground.normal));
    const double rise = glm::dot(direction, ground.normal);
    const Vec3 aside = reject(direction - unit_or(slip, Vec3(0)) * held, ground.normal);
    return ground.normal * rise + unit_or(aside, any_perpendicular(ground.normal)) * std::sqrt(1 - rise * rise);
}

}  // namespace

std::vector<Swing> start_swings(const SpringLayer& settings, const SpringChains& chains, const SpringStage& stage) {
    std::vector<Swing> swings;
    for (std::size_t i = 0; i < chains.links.size(); ++i) {
        const LinkPose& pose = stage.links()[i];
        const Vec3 bob =
            pose.pivot + pose.bone * (swings_as_declared(settings, chains.links[i]) ? 1 : chains.links[i].reach);
        swings.push_back({pose.pivot, bob, Vec3(0), bob, kNoRotation, pose.centre, pose.centre_rotation});
    }
    return swings;
}

double step_swings(const SpringLayer& settings, const SpringChains& chains, double scale, double seconds,
                   SpringStage& stage, std::vector<Swing>& swings) {
    double furthest = 0;
    for (std::size_t i = 0; i < swings.size(); ++i) {
        const SpringLink& link = chains.links[i];
        Swing& swing = swings[i];
        Pendulum own{link, stage.links()[i]};
        own.pivot = own.pose.pivot;
        if (link.parent >= 0) {
            own.above = swings[link.parent].turn;
            own.pivot = swings[link.parent].pivot + own.above * (own.pose.pivot - stage.links()[link.parent].pivot);
        }
        own.length = glm::length(own.pose.bone);
        // A scale of zero hides it.
        if (!(own.length > 1e-9 * scale)) {
            swing = {own.pivot, own.pivot, Vec3(0), own.pivot, own.above, own.pose.centre, own.pose.centre_rotation};
            continue;
        }
        const bool as_declared = swings_as_declared(settings, link);
        own.reach = own.length * (as_declared ? 1 : link.reach);
        own.ahead = own.pose.bone / own.length;
        own.carried = own.above * own.ahead;
        const Vec3 was = swing.bob - swing.pivot;
        const Vec3 move = as_declared ? declared_move(settings, own, seconds, swing)
                                      : free_move(settings, own, scale, seconds, swing);
        const Vec3 free = unit_or(swing.bob + move - own.pivot, own.carried);
        const double bend = link.parent < 0 ? kSwingRules.top_bend_cosine : kSwingRules.bend_cosine;
        Vec3 direction = as_declared ? free : tilted_to(free, own.carried, bend);
        if (settings.collide)
            direction = link.declared != nullptr ? outside_colliders(own, stage, direction)
                                                 : outside_body(own, stage, direction);
        if (!as_declared) direction = tilted_to(direction, unit_or(was, direction), kSwingRules.step_cosine);
        if (settings.collide) direction = above_ground(own, stage, swing.bob, direction);
        const Vec3 bob = own.pivot + direction * own.reach;
        swing.move = bob - swing.bob;
        if (!as_declared && direction != free) {
            // What it hits stops it, and does not throw it back.
            const Vec3 push = (direction - free) * own.reach;
            const Vec3 out = unit_or(push, Vec3(0));
            swing.move -=
                out * std::clamp(glm::dot(swing.move - (own.pivot - swing.pivot), out), 0.0, glm::length(push));
        }
        furthest = std::max(furthest, glm::distance(bob - own.pivot, was) / own.reach);
        swing.pivot = own.pivot;
        swing.bob = bob;
        swing.unswung = own.pivot + own.ahead * own.reach;
        swing.turn = renormalised(shortest_arc(own.carried, direction) * own.above);
    }
    return furthest;
}

void carry_swings(const Affine& motion, std::vector<Swing>& swings) {
    const Quat turn = glm::quat_cast(motion.basis);
    for (Swing& swing : swings) {
        for (Vec3* point : {&swing.pivot, &swing.bob, &swing.unswung, &swing.centre}) *point = motion * *point;
        swing.move = motion.basis * swing.move;
        swing.turn = turn * swing.turn * glm::conjugate(turn);
        swing.centre_rotation = turn * swing.centre_rotation;
    }
}

}  // namespace rigbake
