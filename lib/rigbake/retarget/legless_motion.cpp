#include "rigbake/retarget/legless_motion.hpp"

#include "rigbake/anim/pose.hpp"
#include "rigbake/body/hierarchy.hpp"
#include "rigbake/body/legless.hpp"
#include "rigbake/retarget/outer_points.hpp"
#include "rigbake/retarget/pairs.hpp"

namespace rigbake {
namespace {

/// Where a stand-in pelvis is on each frame if it goes with the body's own hips, and stays upright.
std::vector<Affine> pelvis_path(const Character& standing, const Clip& clip) {
    const int hips = standing.rig.spine.at(0);
    const Affine& rest = standing.rest[standing.rig.hips];
    const Vec3 in_hips = inverse(standing.rest[hips]) * rest.position;
    const Quat from_rest = glm::conjugate(orientation(standing.rest[hips].basis));
    std::vector<Affine> path;
    Pose pose(standing.skeleton, clip);
    for (int f = 0; f < clip.frames; ++f) {
        pose.seek(f);
        const Quat turn = pose.rotation(hips) * from_rest;
        const Quat yaw = shortest_arc(up_of(turn), kUp) * turn;
        path.push_back({glm::mat3_cast(yaw) * rest.basis, pose.to_world(hips, in_hips)});
    }
    return path;
}

/// Puts the feet on the ground. They stay in one place if the trunk can lean and twist as far as the path goes.
void stand_on_ground(const Character& standing, std::vector<Affine>& path) {
    constexpr double kMostSwayLegs = 0.5;
    constexpr double kMostTwist = 90 * kDegree;
    for (Affine& place : path) place.position.y = standing.rest[standing.rig.hips].position.y;
    const Affine start = path.front();
    const auto is_near = [&](const Affine& place) {
        return glm::distance(place.position, start.position) < kMostSwayLegs * standing.leg_length &&
               angle_between(orientation(place.basis), orientation(start.basis)) < kMostTwist;
    };
    if (std::ranges::all_of(path, is_near)) std::ranges::fill(path, start);
}

/// Moves the stand-in legs of a source under its body, which stays where it is.
void carry_stand_in_legs(const Character& standing, bool on_ground, Clip& clip) {
    std::vector<Affine> path = pelvis_path(standing, clip);
    if (on_ground) stand_on_ground(standing, path);
    const int hips = standing.rig.spine.at(0);
    const Clip before = clip;
    Pose from(standing.skeleton, before);
    PoseEditor to(standing.skeleton, clip);
    for (int f = 0; f < clip.frames; ++f) {
        from.seek(f);
        to.seek(f);
        to.restore(standing.rig.hips, path[f]);
        to.restore(hips, from.world(hips));
    }
}

/// Raises the body by as much as it would sink. What its hands hold does not count, since that may be a staff.
void keep_over_floor(const Character& body, Clip& clip) {
    // Up to this, the whole clip is raised, so that a hem which reaches the floor keeps the bob of a walk.
    constexpr double kBobHeights = 0.03;
    const Rig& rig = body.rig;
    const auto is_under = [&](int top, int joint) {
        return joint != kNoJoint && (joint == top || is_ancestor(body.skeleton, top, joint));
    };
    const std::vector<OuterPoint> points = outer_points(body, [&](int joint) {
        return is_under(rig.hips, joint) && !is_under(rig.sides[0].hand, joint) && !is_under(rig.sides[1].hand, joint);
    });
    double floor = 0;  // Or the lowest of its skin, if it is modelled round the origin.
    for (const OuterPoint& point : points) floor = std::min(floor, (body.rest[point.joint] * point.local).y);
    PoseEditor pose(body.skeleton, clip);
    std::vector<double> depths(clip.frames, 0);
    for (int f = 0; f < clip.frames; ++f) {
        pose.seek(f);
        for (const OuterPoint& point : points)
            depths[f] = std::max(depths[f], floor - pose.to_world(point.joint, point.local).y);
    }
    const double least = std::min(std::ranges::max(depths), kBobHeights * body.height);
    for (int f = 0; f < clip.frames && least > 0; ++f) {
        pose.seek(f);
        pose.move_to(rig.hips, pose.position(rig.hips) + kUp * std::max(depths[f], least));
    }
}

}  // namespace

Clip retarget_legless(const TransferSettings& settings, const Character& source, const Clip& clip,
                      const Character& target) {
    const Character from = source.rig.has_legs() ? source : with_stand_in_legs(source);
    const Character onto = target.rig.has_legs() ? target : with_stand_in_legs(target);
    Clip whole = to_anatomy(from, clip);
    if (!source.rig.has_legs()) carry_stand_in_legs(anatomical(from), target.rig.has_legs(), whole);
    Clip result = to_file_hierarchy(onto, retarget(settings, anatomical(from), whole, anatomical(onto)));
    if (target.rig.has_legs()) return result;
    const auto is_leg = [](const Part& part) {
        return part.kind == PartKind::foot || part.kind == PartKind::shin || part.kind == PartKind::thigh;
    };
    std::erase_if(result.contacts.list,
                  [&](const Contact& contact) { return !contact.on || is_leg(contact.part) || is_leg(*contact.on); });
    // On its own skeleton, a clip is as its animator saw it.
    if (!is_same_skeleton(anatomical(from), anatomical(onto))) keep_over_floor(target, result);
    return result;
}

}  // namespace rigbake
