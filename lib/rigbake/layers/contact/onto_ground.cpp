#include "rigbake/layers/contact/onto_ground.hpp"

#include "rigbake/analyse/footfalls.hpp"
#include "rigbake/anim/pose.hpp"
#include "rigbake/body/body_joint.hpp"
#include "rigbake/layers/contact/footprint.hpp"
#include "rigbake/layers/contact/roll.hpp"

namespace rigbake {
namespace {

/// The body follows the ground smoothed over this long, which is about a step.
constexpr double kFollowS = 0.45;
/// A swing clears what is this far ahead of and behind its sole, for a standard leg.
constexpr double kSwingMarginM = 0.01;
/// It starts to rise twice this long before it has to.
constexpr double kArcS = 0.08;

/// How a foot is taken from the clip's floor to the ground: turned about a point under it, then moved.
struct FootMove {
    Quat turn = kNoRotation;
    Vec3 shift{0};
};

/// The gait's space is the world's at time zero, which moves with the ground.
struct Site {
    const Ground& ground;
    const Ground& own;  ///< That the clip is on now.
    const Gait& gait;
    std::vector<double> storeys;  ///< One a pose: the ground is looked for from this height down.

    [[nodiscard]] Vec3 on_floor(const Vec3& point) const { return gait.tilt * point + gait.origin; }
    /// From the one to the other, under a point of the world on a pose.
    [[nodiscard]] FootMove move_at(const Vec3& point, int pose) const {
        const GroundPoint from = ground_under(own, {point.x, storeys[pose], point.z});
        const GroundPoint to = ground_under(ground, {point.x, storeys[pose], point.z});
        return {shortest_arc(from.normal, to.normal), kUp * (to.height - from.height)};
    }
};

/// Follows the ground under the body from pose to pose, so that the walk stays on its storey. It starts on the one that
/// is a step or less above `level`, or else the highest below: what is further above is a ceiling.
std::vector<double> follow_storeys(const Site& site, std::optional<double> level, double leg_length) {
    const double step_up = 0.7 * leg_length;
    std::vector<double> storeys(site.gait.size());
    const auto under = [&](int i, double from) {
        const Vec3 at = site.on_floor(flattened(site.gait.hips(i)));
        return ground_under(site.ground, {at.x, from, at.z}).height + step_up;
    };
    const int start = site.gait.own.first;
    double own_level = HUGE_VAL;
    for (const FootMotion& foot : site.gait.feet)
        own_level = std::min(own_level, site.on_floor(foot.poses[start].ball).y);
    storeys[start] = under(start, level.value_or(own_level) + step_up);
    for (int i = start + 1; i < site.gait.size(); ++i) storeys[i] = under(i, storeys[i - 1]);
    for (int i = start - 1; i >= 0; --i) storeys[i] = under(i, storeys[i + 1]);
    return storeys;
}

/// The footprint that the foot would leave if it lay flat at pose `i`, `height` above the floor.
Footprint footprint_at(const Site& site, const FootMotion& foot, int i, double height) {
    const FootPose& pose = foot.poses[i];
    const Vec3 ahead = glm::cross(pitch_axis(pose.foot), kUp);
    const double back = (foot.shape.ball.z - foot.shape.heel.z) * pose.size;
    const double front = foot.shape.tip.z * pose.size;
    double half_width = 0;
    double heel = back;
    double tip = front;
    for (const SolePoint& point : foot.shape.sole) {
        if (point.from_ankle.y > foot.shape.heel.y / 2) continue;
        half_width = std::max(half_width, std::abs(point.from_ankle.x) * pose.size);
        heel = std::max(heel, -point.from_ball.z * pose.size);
        tip = std::max(tip, point.from_ball.z * pose.size);
    }
    return {site.on_floor(flattened(pose.ball) + ahead * ((tip - heel) / 2) + kUp * height),
            unit_or(flattened(site.gait.tilt * ahead), kForward), (heel + tip) / 2,
            std::max(half_width, (heel + tip) / 8)};
}

void place_pose(const Site& site, const FootMove& move, const Vec3& about, FootPose& pose) {
    turn_foot_pose(pose, site.gait.tilt);
    const Vec3 hip = pose.hip + site.gait.origin + move.shift;
    move_foot(pose, site.gait.origin - about);
    turn_foot_pose(pose, move.turn);
    move_foot(pose, about + move.shift);
    pose.hip = hip;
}

/// Moves one foot's poses onto the ground. Returns how far each has risen, and adds each contact's support.
std::vector<double> place_foot(const Site& site, FootMotion& foot, std::vector<Plane>& supports) {
    const Gait& gait = site.gait;
    const Vec3 floor_normal = gait.tilt * kUp;
    std::vector<double> rises(gait.size());
    const std::vector<FootPose> before = foot.poses;
    const auto under_ankle = [&](int i) { return site.on_floor(flattened(before[i].ankle)); };
    // Each contact is moved as one rigid piece. This is that same move, as seen from under the ankle on one pose.
    std::vector<FootMove> moves(gait.size());
    for (const Footfall& contact : foot.contacts) {
        const int flat = flattest_pose(foot, contact);
        const Footprint print = footprint_at(site, foot, flat, contact.height);
        const Plane support = find_support(site.ground, print, site.storeys[flat], gait.scale);
        supports.push_back(support);
        // A step that was made on this slope has its tilt already.
        const auto poses_flat_on = [&](const Vec3& normal) {
            int poses = 0;
            for (int i = contact.first; i <= contact.last; ++i)
                poses += glm::dot(gait.tilt * up_of(foot.poses[i].foot), normal) > std::cos(kClearRoll) ? 1 : 0;
            return poses;
        };
        const bool is_tilted = poses_flat_on(support.normal) > poses_flat_on(floor_normal);
        const Quat turn = is_tilted ? kNoRotation : shortest_arc(floor_normal, support.normal);
        for (int i = contact.first; i <= contact.last; ++i)
            moves[i] = {turn, support.point + turn * (under_ankle(i) - print.centre) - under_ankle(i)};
    }
    for (std::size_t k = 0; k <= foot.contacts.size(); ++k) {
        const Run swing = swing_before(foot, k);
        for (const int end : {k == 0 ? swing.first : -1, k == foot.contacts.size() ? swing.last : -1}) {
            const bool planted = !foot.contacts.empty() && swing.length() == 1;
            if (end < 0 || planted) continue;
            const Vec3 at = under_ankle(end);
            moves[end] = site.move_at(at, end);
        }
        std::vector<double> way{0};
        for (int i = swing.first; i < swing.last; ++i)
            way.push_back(way.back() + glm::distance(under_ankle(i), under_ankle(i + 1)) + 1e-9);
        const FootMove& from = moves[swing.first];
        const FootMove& to = moves[swing.last];
        for (int i = swing.first + 1; i < swing.last; ++i) {
            const double share = way[i - swing.first] / way.back();
            moves[i] = {blend(from.turn, to.turn, smooth_step(share)), blend(from.shift, to.shift, share)};
        }
    }
    for (int i = 0; i < gait.size(); ++i) {
        place_pose(site, moves[i], under_ankle(i), foot.poses[i]);
        rises[i] = moves[i].shift.y;
    }
    return rises;
}

/// How far the foot must rise for all of its sole to be `clearance` above the ground.
double depth_in_ground(const Site& site, const FootShape& shape, const FootPose& pose, double storey,
                       double clearance) {
    constexpr int kPiecesAlong = 6;
    // Only a swing looks ahead: a planted foot may stand close to a riser.
    const Vec3 margin =
        unit_or(flattened(pose.foot * kForward), kForward) * (clearance > 0 ? kSwingMarginM * site.gait.scale : 0);
    double depth = 0;
    const auto probe = [&](const Vec3& point) {
        for (const double side : {-1.0, 1.0}) {
            const Vec3 at = point + margin * side;
            depth = std::max(depth, ground_under(site.ground, {at.x, storey, at.z}).height + clearance - point.y);
            if (!site.ground.terrain || clearance == 0) break;
        }
    };
    for (const SolePoint& point : shape.sole) probe(sole_point(point, pose));
    // The back of the heel can meet a riser that the sole has passed.
    for (const double share : {0.35, 0.7, 1.0})
        probe(pose.ankle + pose.foot * Vec3(0, shape.heel.y * (1 - share), shape.heel.z) * pose.size);
    // An edge can come up between the sole's corners.
    const Vec3 under_ball = pose.ball + pose.toes * kUp * (shape.tip.y * pose.size);
    for (int piece = 1; site.ground.terrain && piece <= kPiecesAlong; ++piece) {
        const double share = static_cast<double>(piece) / kPiecesAlong;
        probe(blend(pivot_point(shape, pose, Pivot::heel), under_ball, share));
        if (piece % 2 == 0) probe(blend(under_ball, pivot_point(shape, pose, Pivot::tip), share));
    }
    return depth;
}

/// Raises each swing over what it would go through, in an arc.
void lift_swings(const Site& site, const std::vector<double>& clearances, FootMotion& foot) {
    const Gait& gait = site.gait;
    std::vector<double> depths(gait.size());
    for (int i = 0; i < gait.size(); ++i)
        depths[i] = depth_in_ground(site, foot.shape, foot.poses[i], site.storeys[i], clearances[i]);
    const std::vector<double> near = nearness(gait, foot.contacts, 2 * kArcS);
    for (int i = 0; i < gait.size(); ++i) depths[i] = near[i] < 1 ? depths[i] : 0;
    const std::vector<double> arc = upper_envelope(depths, gait.frames_in(kArcS));
    for (int i = 0; i < gait.size(); ++i) move_foot(foot.poses[i], kUp * std::max(arc[i] * (1 - near[i]), depths[i]));
}

/// How the body follows its feet, for each pose. Metres.
struct BodyRise {
    std::vector<double> rise;
    std::vector<double> front;  ///< Of an animal's shoulders against its hips; or none.
};

/// An animal also pitches about the middle of its trunk.
void carry_body(const Character& character, const Gait& gait, const BodyRise& body_rise, Clip& clip) {
    const int body = body_joint(character);
    PoseEditor pose(character.skeleton, clip);
    for (int i = gait.own.first; i <= gait.own.last && body != kNoJoint; ++i) {
        pose.seek(gait.first_frame + i - gait.own.first);
        if (body_rise.rise[i] != 0) pose.move_to(body, pose.position(body) + kUp * body_rise.rise[i]);
        if (body_rise.front.empty() || body_rise.front[i] == 0) continue;
        const auto between = [&](int Side::*top) {
            return (pose.position(character.rig.sides[0].*top) + pose.position(character.rig.sides[1].*top)) / 2.0;
        };
        const Vec3 trunk = between(&Side::upper_arm) - between(&Side::upper_leg);
        const Vec3 middle = between(&Side::upper_leg) + trunk / 2.0;
        const Quat turn =
            rotation_about(unit_or(glm::cross(trunk, kUp), kLeft), arc_tangent(body_rise.front[i], glm::length(trunk)));
        pose.move_to(body, middle + turn * (pose.position(body) - middle));
        pose.turn(body, turn);
    }
}

/// Moves the gait's feet, and returns how the body goes with them. Over a terrain it follows its steps, if it takes
/// any.
BodyRise place_feet(const Site& site, const std::vector<std::vector<double>>& clearances, Gait& gait,
                    Placement& placement) {
    const bool follows_steps = site.ground.terrain && gait.has_contacts();
    BodyRise body{std::vector<double>(gait.size(), 0), std::vector<double>(gait.feet.size() == 4 ? gait.size() : 0, 0)};
    for (std::size_t k = 0; k < gait.feet.size(); ++k) {
        FootMotion& foot = gait.feet[k];
        std::vector<double> under_hip;
        for (int i = 0; i < gait.size(); ++i)
            under_hip.push_back(site.move_at(site.on_floor(flattened(foot.poses[i].hip)), i).shift.y);
        const std::vector<double> own = place_foot(site, foot, placement.supports[k]);
        lift_swings(site, clearances[k], foot);
        for (int i = 0; i < gait.size(); ++i) {
            const double rise = follows_steps ? own[i] : under_hip[i];
            body.rise[i] += rise / static_cast<double>(gait.feet.size());
            if (!body.front.empty()) body.front[i] += rise * (foot.part.kind == PartKind::hand ? 0.5 : -0.5);
        }
    }
    for (std::vector<double>* values : {&body.rise, &body.front}) {
        if (site.ground.terrain) *values = smooth_keeping_slope(*values, kFollowS * gait.fps / 2);
    }
    return body;
}

/// Gives the clip's stored footsteps their heights over the ground's plane, and warns of any that miss its terrain.
void store_supports(const GroundSettings& settings, const Placement& placement, const Gait& gait, LayerContext& context,
                    Clip& clip) {
    const Ground& ground = placement.ground;
    for (std::size_t k = 0; k < gait.feet.size(); ++k) {
        const FootMotion& foot = gait.feet[k];
        for (Contact& contact : clip.contacts.list) {
            if (!contact.is_footstep() || contact.part != foot.part) continue;
            const int pose = contact.frames.last - gait.first_frame + gait.own.first;
            const auto own = std::ranges::lower_bound(foot.contacts, pose, {}, &Run::last);
            if (own == foot.contacts.end()) continue;
            const Vec3 support = placement.supports[k][own - foot.contacts.begin()].point;
            contact.height_legs = ground.terrain ? glm::dot(support - ground.plane.point, ground.plane.normal) /
                                                       context.character.leg_length
                                                 : 0;
            if (settings.mesh && !surface_under(*ground.terrain, support)) {
                context.notes.warn("clip \"{}\": some steps are outside {}, and stay on the clip's own floor",
                                   clip.name, path_text(*settings.mesh));
            }
        }
    }
}

}  // namespace

int flattest_pose(const FootMotion& foot, Run contact) {
    int best = contact.first;
    for (int i = contact.first; i <= contact.last; ++i) {
        if ((foot.poses[i].foot * kUp).y > (foot.poses[best].foot * kUp).y + 1e-9) best = i;
    }
    return best;
}

double height_over(const Plane& plane, const FootShape& shape, FootPose pose) {
    move_foot(pose, -plane.point);
    turn_foot_pose(pose, shortest_arc(plane.normal, kUp));
    return lowest_height(shape, pose);
}

Placement put_on_ground(const GroundSettings* given, const std::vector<std::vector<double>>& clearances,
                        LayerContext& context, Gait& gait, Clip& clip) {
    const GroundSettings settings = given != nullptr ? *given : GroundSettings();
    Floor& floor = clip.contacts.floor;
    Placement placement{ground_of(settings, floor, context), std::vector<std::vector<Plane>>(gait.feet.size())};
    Ground& ground = placement.ground;
    BodyRise body{std::vector<double>(gait.size(), 0)};
    if (settings.plane || ground.terrain) {
        const Ground own{floor.plane, Vec3(0), floor.terrain};
        ground.velocity = Vec3(0);
        Site site{ground, own, gait, {}};
        site.storeys = follow_storeys(site, settings.plane ? std::optional(ground.plane.point.y) : std::nullopt,
                                      context.character.leg_length);
        body = place_feet(site, clearances, gait, placement);
        store_supports(settings, placement, gait, context, clip);
        placement.is_uneven = ground.terrain || ground.plane.normal != floor.plane.normal;
    } else {
        for (std::size_t k = 0; k < gait.feet.size(); ++k) {
            for (const Footfall& contact : gait.feet[k].contacts)
                placement.supports[k].push_back({gait.origin + gait.tilt * kUp * contact.height, gait.tilt * kUp});
            for (FootPose& pose : gait.feet[k].poses) {
                if (gait.tilt != kNoRotation) turn_foot_pose(pose, gait.tilt);
                move_foot(pose, gait.origin);
                pose.hip += gait.origin;
            }
        }
    }
    // An in-place clip goes up a slope as it goes along it.
    ground.velocity = gait.ground_velocity;
    if (!ground.terrain) ground.velocity.y -= glm::dot(ground.velocity, ground.plane.normal) / ground.plane.normal.y;
    for (int i = 0; i < gait.size(); ++i)
        body.rise[i] += (ground.velocity.y - gait.ground_velocity.y) * gait.times[i] - gait.drift_at(i);
    carry_body(context.character, gait, body, clip);
    floor = {ground.plane, ground.velocity, {}, ground.terrain};
    gait.tilt = kNoRotation;
    gait.origin = Vec3(0);
    gait.ground_velocity = ground.velocity;
    gait.drift.clear();
    return placement;
}

}  // namespace rigbake
