#include "rigbake/layers/plant/onto_ground.hpp"

#include "rigbake/analyse/footfalls.hpp"
#include "rigbake/anim/pose.hpp"
#include "rigbake/body/body_joint.hpp"
#include "rigbake/layers/plant/footprint.hpp"
#include "rigbake/layers/plant/swing.hpp"

namespace rigbake {
namespace {

/// The body follows the ground smoothed over this long, which is about a step.
constexpr double kFollowS = 0.45;
/// A swing clears what is this far ahead of and behind its sole, for a standard leg.
constexpr double kSwingMarginM = 0.01;

/// How a foot is taken from the clip's floor to the ground: turned about a point under it, then moved.
struct Placement {
    Quat turn = kNoRotation;
    Vec3 move{0};
};

/// The gait's space is the world's at time zero, which moves with the ground.
struct Site {
    const Ground& ground;
    const Gait& gait;
    std::vector<double> storeys;  ///< One a pose: the ground is looked for from this height down.

    [[nodiscard]] Vec3 on_floor(const Vec3& point) const { return gait.tilt * point + gait.origin; }
};

/// Follows the ground under the body from pose to pose, so that the walk stays on its storey.
std::vector<double> follow_storeys(const Site& site, bool from_plane, double leg_length) {
    const double step_up = 0.7 * leg_length;
    std::vector<double> storeys(site.gait.size());
    const auto under = [&](int i, double from) {
        const Vec3 at = site.on_floor(flattened(site.gait.hips(i)));
        return ground_under(site.ground, {at.x, from, at.z}).height + step_up;
    };
    const int start = site.gait.own.first;
    constexpr double kAboveAllM = 1e6;
    storeys[start] = under(start, from_plane ? site.ground.plane.point.y + step_up : kAboveAllM);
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

/// The pose of a contact at which the foot is flattest.
int flattest_pose(const FootMotion& foot, Run contact) {
    int best = contact.first;
    for (int i = contact.first; i <= contact.last; ++i) {
        if ((foot.poses[i].foot * kUp).y > (foot.poses[best].foot * kUp).y + 1e-9) best = i;
    }
    return best;
}

void place_pose(const Site& site, const Placement& placement, const Vec3& about, FootPose& pose) {
    turn_foot_pose(pose, site.gait.tilt);
    move_foot(pose, site.gait.origin - about);
    turn_foot_pose(pose, placement.turn);
    move_foot(pose, about + placement.move);
}

/// Moves one foot's poses onto the ground. Returns how far each has risen, and the height of each contact.
std::vector<double> place_foot(const Site& site, FootMotion& foot, std::vector<Vec3>& supports) {
    const Gait& gait = site.gait;
    const Vec3 floor_normal = gait.tilt * kUp;
    std::vector<double> rises(gait.size());
    const std::vector<FootPose> before = foot.poses;
    const auto under_ankle = [&](int i) { return site.on_floor(flattened(before[i].ankle)); };
    // Each contact is moved as one rigid piece. This is that same move, as seen from under the ankle on one pose.
    std::vector<Placement> placements(gait.size());
    for (const Footfall& contact : foot.contacts) {
        const int flat = flattest_pose(foot, contact);
        const Footprint print = footprint_at(site, foot, flat, contact.height);
        const Plane support = find_support(site.ground, print, site.storeys[flat], gait.scale);
        supports.push_back(support.point);
        const Quat turn = shortest_arc(floor_normal, support.normal);
        for (int i = contact.first; i <= contact.last; ++i)
            placements[i] = {turn, support.point + turn * (under_ankle(i) - print.centre) - under_ankle(i)};
    }
    for (std::size_t k = 0; k <= foot.contacts.size(); ++k) {
        const Run swing = swing_before(foot, k);
        for (const int end : {k == 0 ? swing.first : -1, k == foot.contacts.size() ? swing.last : -1}) {
            const bool planted = !foot.contacts.empty() && swing.length() == 1;
            if (end < 0 || planted) continue;
            const Vec3 at = under_ankle(end);
            const GroundPoint ground = ground_under(site.ground, {at.x, site.storeys[end], at.z});
            placements[end] = {shortest_arc(floor_normal, ground.normal), kUp * (ground.height - at.y)};
        }
        std::vector<double> way{0};
        for (int i = swing.first; i < swing.last; ++i)
            way.push_back(way.back() + glm::distance(under_ankle(i), under_ankle(i + 1)) + 1e-9);
        const Placement& from = placements[swing.first];
        const Placement& to = placements[swing.last];
        for (int i = swing.first + 1; i < swing.last; ++i) {
            const double share = way[i - swing.first] / way.back();
            placements[i] = {blend(from.turn, to.turn, smooth_step(share)), blend(from.move, to.move, share)};
        }
    }
    for (int i = 0; i < gait.size(); ++i) {
        place_pose(site, placements[i], under_ankle(i), foot.poses[i]);
        rises[i] = placements[i].move.y;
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

/// Pitches an animal about the middle of its trunk, so that its shoulders rise against its hips as the ground under
/// them does. `front_rise` is by how much, in metres, for each pose.
void pitch_trunk(const FootRoll& settings, const Character& character, const Gait& gait,
                 const std::vector<double>& front_rise, Clip& clip) {
    const int body = body_joint(character);
    if (body == kNoJoint) return;
    PoseEditor pose(character.skeleton, clip);
    for (int i = gait.own.first; i <= gait.own.last; ++i) {
        pose.seek(gait.first_frame + i - gait.own.first);
        const auto between = [&](int Side::*top) {
            return (pose.position(character.rig.sides[0].*top) + pose.position(character.rig.sides[1].*top)) / 2.0;
        };
        const Vec3 trunk = between(&Side::upper_arm) - between(&Side::upper_leg);
        const Vec3 middle = between(&Side::upper_leg) + trunk / 2.0;
        const double pitch = arc_tangent(front_rise[i], glm::length(trunk)) * value_at(settings.weight, gait.times[i]);
        if (std::abs(pitch) < 1e-6) continue;
        const Quat turn = rotation_about(unit_or(glm::cross(trunk, kUp), kLeft), pitch);
        pose.move_to(body, middle + turn * (pose.position(body) - middle));
        pose.turn(body, turn);
    }
}

}  // namespace

void put_on_ground(const FootRoll& settings, LayerContext& context, Gait& gait, Clip& clip,
                   std::vector<Vec3>& body_shift) {
    const double leg_length = context.character.leg_length;
    Ground ground = ground_of(settings.ground, clip.contacts.floor, context);
    // An in-place clip goes up a slope as it goes along it.
    Vec3 velocity = gait.ground_velocity;
    if (!ground.terrain) velocity.y -= glm::dot(velocity, ground.plane.normal) / ground.plane.normal.y;
    ground.velocity = Vec3(0);
    Site site{ground, gait, {}};
    site.storeys = follow_storeys(site, settings.ground.plane.has_value(), leg_length);

    std::vector<double> rise(gait.size(), 0);
    std::vector<double> front_rise(gait.feet.size() == 4 ? gait.size() : 0, 0);
    const auto rise_under = [&](const Vec3& point) {
        const Vec3 at = site.on_floor(flattened(point));
        return ground_under(ground, at).height - at.y;
    };
    for (int i = 0; i < gait.size() && !ground.terrain; ++i) rise[i] = rise_under(gait.hips(i));
    for (FootMotion& foot : gait.feet) {
        std::vector<double> deficits = swing_clearances(settings, gait, foot);
        std::vector<double> under_hip;
        for (std::size_t i = 0; i < front_rise.size() && !ground.terrain; ++i)
            under_hip.push_back(rise_under(foot.poses[i].hip));
        std::vector<Vec3> supports;
        const std::vector<double> own = place_foot(site, foot, supports);
        for (int i = 0; i < gait.size(); ++i) {
            if (ground.terrain) rise[i] += own[i] / static_cast<double>(gait.feet.size());
            deficits[i] = depth_in_ground(site, foot.shape, foot.poses[i], site.storeys[i], deficits[i]);
        }
        for (std::size_t i = 0; i < front_rise.size(); ++i)
            front_rise[i] += (ground.terrain ? own[i] : under_hip[i]) * (foot.part.kind == PartKind::hand ? 0.5 : -0.5);
        lift_swings(gait, deficits, kUp, foot);
        for (std::size_t k = 0; k < foot.contacts.size(); ++k) {
            const Run shown{std::max(foot.contacts[k].first, gait.own.first),
                            std::min(foot.contacts[k].last, gait.own.last)};
            if (shown.length() < 1) continue;
            const int frame = shown.first - gait.own.first + gait.first_frame;
            if (ground.terrain && !surface_under(*ground.terrain, supports[k])) {
                context.notes.warn("clip \"{}\": some steps are outside {}, and stay on the clip's own floor",
                                   clip.name, path_text(settings.ground.mesh.value_or(Path())));
            }
            const double height = glm::dot(supports[k] - ground.plane.point, ground.plane.normal) / leg_length;
            for (Contact& contact : clip.contacts.list) {
                if (contact.is_footstep() && contact.part == foot.part && contact.frames.first == frame)
                    contact.height_legs = ground.terrain ? height : 0;
            }
        }
    }
    if (ground.terrain) rise = smooth_keeping_slope(rise, kFollowS * gait.fps / 2);
    if (!front_rise.empty()) {
        if (ground.terrain) front_rise = smooth_keeping_slope(front_rise, kFollowS * gait.fps / 2);
        pitch_trunk(settings, context.character, gait, front_rise, clip);
    }
    for (int i = 0; i < gait.size(); ++i)
        body_shift[i].y += rise[i] + (velocity.y - gait.ground_velocity.y) * gait.times[i];
    clip.contacts.floor = {ground.plane, velocity, {}};
    gait.tilt = kNoRotation;
    gait.origin = Vec3(0);
    gait.ground_velocity = velocity;
}

}  // namespace rigbake
