#include "rigbake/body/limb.hpp"

#include "rigbake/maths/two_bone.hpp"

namespace rigbake {
namespace {

/// The hinge in the upper joint's axes, as long as the sine of the bend.
Vec3 shown_hinge(const Quat& upper, const Vec3& root, const Vec3& middle, const Vec3& end) {
    return glm::conjugate(upper) * glm::cross(unit_or(middle - root, Vec3(0)), unit_or(end - middle, Vec3(0)));
}

/// Scales the bend at each of a limb's folds by the factor that, given to every joint, makes it `distance` long.
void fold_limb(PoseEditor& pose, const Limb& limb, LimbStart& start, double distance) {
    constexpr double kTightestFold = 165 * kDegree;
    constexpr double kMostFactor = 3;
    const std::vector<int> joints = joints_of(limb);
    std::vector<Vec3> bones;
    for (std::size_t i = 1; i < joints.size(); ++i) {
        const Vec3 far_end = i + 1 < joints.size() ? pose.position(joints[i]) : limb_tip(pose, limb, start);
        bones.push_back(far_end - pose.position(joints[i - 1]));
    }
    std::vector<Vec3> bends;  // Axis times angle, at each inner joint.
    double high = kMostFactor;
    for (std::size_t i = 1; i < bones.size(); ++i) {
        bends.push_back(to_axis_angle(shortest_arc(bones[i - 1], bones[i])));
        high = std::min(high, std::max(kTightestFold / (glm::length(bends.back()) + 1e-9), 1.0));
    }
    const auto extension = [&](double factor) {
        Vec3 tip = bones.back();
        for (std::size_t i = bends.size(); i-- > 0;) tip = bones[i] + from_axis_angle(bends[i] * (factor - 1)) * tip;
        return glm::length(tip);
    };
    double low = 0;
    (extension(1) > distance ? low : high) = 1;
    for (int step = 0; step < 20; ++step) (extension((low + high) / 2) > distance ? low : high) = (low + high) / 2;
    Vec3 tip = limb_tip(pose, limb, start);
    // From the end upwards, so that each axis is still where it was read.
    for (std::size_t i = bends.size(); i-- > 0;) {
        const int joint = joints[i + 1];
        const Quat turn = from_axis_angle(bends[i] * ((low + high) / 2 - 1));
        tip = pose.position(joint) + turn * (tip - pose.position(joint));
        pose.turn(joint, turn);
    }
    start.end_in_lower = pose.from_world(limb.lower, tip);
}

}  // namespace

std::vector<int> joints_of(const Limb& limb) {
    std::vector<int> joints = limb.folds;
    joints.insert(joints.end(), {limb.upper, limb.lower});
    std::sort(joints.begin(), joints.end());
    joints.push_back(limb.end);
    return joints;
}

Limb limb_of(const Character& character, const Clip& clip, const Chain& chain) {
    Limb limb = make_limb(character.skeleton, clip, character.rest, chain.joints.front(), chain.middle,
                          chain.joints.back(), chain.bend);
    std::copy_if(chain.joints.begin() + 1, chain.joints.end() - 1, std::back_inserter(limb.folds),
                 [&](int joint) { return joint != chain.middle; });
    return limb;
}

Limb leg_of(const Character& character, const Clip& clip, const Side& side) {
    return make_limb(character.skeleton, clip, character.rest, side.upper_leg, side.lower_leg, side.foot,
                     character.forward);
}

Limb arm_of(const Character& character, const Clip& clip, const Side& side) {
    return make_limb(character.skeleton, clip, character.rest, side.upper_arm, side.lower_arm, side.hand,
                     -character.forward);
}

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
    return {upper, lower, end, hinge, {}};
}

LimbStart start_limb(Pose& pose, const Limb& limb) {
    const Vec3 end = pose.position(limb.end);
    const Vec3 middle = pose.position(limb.lower);
    const Vec3 root = pose.position(limb.upper);
    double length = glm::distance(root, middle) + glm::distance(middle, end);
    if (!limb.folds.empty()) {
        const std::vector<int> joints = joints_of(limb);
        length = 0;
        for (std::size_t i = 1; i < joints.size(); ++i)
            length += glm::distance(pose.position(joints[i - 1]), pose.position(joints[i]));
    }
    return {end, pose.rotation(limb.end), pose.from_world(limb.lower, end), glm::distance(root, end), length};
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

void place_limb(PoseEditor& pose, const Limb& limb, LimbStart start, const Vec3& position, const Quat& rotation) {
    const Vec3 root = pose.position(limb.upper);
    if (!limb.folds.empty()) fold_limb(pose, limb, start, glm::distance(root, position));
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
