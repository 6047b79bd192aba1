#include "rigbake/solve/limb.hpp"

#include "rigbake/solve/two_bone.hpp"

namespace rigbake {
namespace {

/// The hinge in the upper joint's axes, as long as the sine of the bend.
Vec3 shown_hinge(const Quat& upper, const Vec3& root, const Vec3& middle, const Vec3& end) {
    return glm::conjugate(upper) * glm::cross(unit_or(middle - root, Vec3(0)), unit_or(end - middle, Vec3(0)));
}

}  // namespace

Limb make_limb(const Skeleton& skeleton, const Clip& clip, const std::vector<Affine>& rest, int upper, int lower,
               int end, const Vec3& rest_bend_direction) {
    const int samples = std::min(clip.frames / 4 + 1, 32);
    constexpr double kGuessWeight = 0.1;  // As much as a bend of 6 degrees.
    const Vec3 line = unit_or(rest[end].position - rest[upper].position, kUp);
    Vec3 hinge = glm::conjugate(orientation(rest[upper].basis)) * glm::cross(rest_bend_direction, line) * kGuessWeight;
    hinge +=
        shown_hinge(orientation(rest[upper].basis), rest[upper].position, rest[lower].position, rest[end].position) *
        0.5;
    Pose pose(skeleton, clip);
    for (int i = 0; i < samples; ++i) {
        pose.seek(static_cast<int>((i + 0.5) / samples * clip.frames));
        hinge += shown_hinge(pose.rotation(upper), pose.position(upper), pose.position(lower), pose.position(end)) /
                 static_cast<double>(samples);
    }
    return {upper, lower, end, hinge};
}

LimbStart start_limb(Pose& pose, const Limb& limb) {
    const Vec3 end = pose.position(limb.end);
    const Vec3 middle = pose.position(limb.lower);
    const Vec3 root = pose.position(limb.upper);
    return {end, pose.rotation(limb.end), pose.from_world(limb.lower, end), glm::distance(root, end),
            glm::distance(root, middle) + glm::distance(middle, end)};
}

Vec3 limb_tip(Pose& pose, const Limb& limb, const LimbStart& start) {
    return pose.to_world(limb.lower, start.end_in_lower);
}

void stretch_limb(PoseEditor& pose, const Limb& limb, LimbStart& start, double factor) {
    const Skeleton& skeleton = pose.skeleton();
    const int last = is_ancestor(skeleton, limb.lower, limb.end) ? limb.end : limb.lower;
    for (int j = last; j != limb.upper; j = skeleton[j].parent)
        pose.set_local_translation(j, pose.local(j).translation * factor);
    start.end_in_lower *= factor;
    start.extension *= factor;
    start.length *= factor;
}

void place_limb(PoseEditor& pose, const Limb& limb, const LimbStart& start, const Vec3& position,
                const Quat& rotation) {
    const Vec3 root = pose.position(limb.upper);
    const auto is_at = [&](const Vec3& a, const Vec3& b) {
        return glm::dot(a - b, a - b) <= 2.5e-13 * start.length * start.length;
    };
    // One pass is exact unless a joint is scaled unevenly, so that turning a bone changes its length.
    Vec3 reachable = position;
    for (int pass = 0; pass < 8; ++pass) {
        const Vec3 tip = limb_tip(pose, limb, start);
        if (is_at(tip, reachable)) break;
        const Quat swing = shortest_arc(tip - root, position - root);
        const Vec3 middle = root + swing * (pose.position(limb.lower) - root);
        const Quat upper = swing * pose.rotation(limb.upper);
        const TwoBoneResult solved =
            solve_two_bone({root, middle, root + swing * (tip - root), position, upper * limb.hinge});
        const bool even = pose.is_even(limb.lower);
        if (even) {
            pose.orient(limb.upper, shortest_arc(middle - root, solved.middle - root) * upper);
        } else {
            pose.point(limb.upper, tip, position);
            pose.point(limb.upper, pose.position(limb.lower), solved.middle);
        }
        pose.point(limb.lower, limb_tip(pose, limb, start), solved.end);
        if (even) break;
        reachable = solved.end;
    }
    if (!is_ancestor(pose.skeleton(), limb.lower, limb.end)) pose.move_to(limb.end, limb_tip(pose, limb, start));
    pose.orient(limb.end, rotation);
}

}  // namespace rigbake
