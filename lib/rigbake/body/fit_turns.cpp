#include "rigbake/body/fit_turns.hpp"

namespace rigbake {
namespace {

/// +Y along `along`, and +X as near to `across` as it can be.
Quat frame_of(const Vec3& along, const Vec3& across) {
    const Vec3 y = unit_or(along, kUp);
    const Vec3 x = unit_or(reject(across, y), any_perpendicular(y));
    return glm::quat_cast(Mat3(x, y, glm::cross(x, y)));
}

Quat trunk_frame(const TurnFit& fit, int joint, std::span<const Vec3> at) {
    const BoneCues& bone = fit.bones[joint];
    const auto across = [&](const std::array<int, 2>& pair) { return unit_or(at[pair[0]] - at[pair[1]], kLeft); };
    const Vec3 base = bone.trunk_share == 0 ? (at[fit.thighs[0]] + at[fit.thighs[1]]) / 2.0 : at[joint];
    return frame_of(at[bone.aim] - base, blend(across(fit.thighs), across(fit.shoulders), bone.trunk_share));
}

Quat fit_turn(const TurnFit& fit, int joint, const Quat& parent, std::span<const Vec3> at) {
    // A straighter limb does not show its plane.
    constexpr double kSlightBend = 8 * kDegree;
    constexpr double kClearBend = 30 * kDegree;
    const BoneCues& cues = fit.bones[joint];
    if (cues.aim == kNoJoint) return parent;
    if (cues.trunk_share >= 0) return trunk_frame(fit, joint, at) * glm::conjugate(trunk_frame(fit, joint, fit.rest));
    const Vec3 bone = at[cues.aim] - at[joint];
    const Quat swung = shortest_arc(parent * (fit.rest[cues.aim] - fit.rest[joint]), bone) * parent;
    if (cues.end == kNoJoint) return swung;
    const Vec3 lower = at[cues.end] - at[cues.aim];
    const Vec3 usual = swung * cues.hinge;
    const Vec3 shown = unit_or(glm::cross(bone, lower), usual);
    const Vec3 axis = unit_or(bone, kUp);
    const double twist = arc_tangent(glm::dot(glm::cross(usual, shown), axis), glm::dot(usual, shown));
    const double bend = angle_between(bone, lower);
    // A limb that seems to be twisted right round is only bent a little backwards.
    const double backwards = smooth_step(std::abs(twist) / (kPi / 2) - 1) * (1 - smooth_step(bend / kClearBend - 1));
    return rotation_about(axis,
                          twist * smooth_step((bend - kSlightBend) / (kClearBend - kSlightBend)) * (1 - backwards)) *
           swung;
}

/// For each joint, the child on its longest branch.
std::vector<int> longest_branches(const Skeleton& skeleton, const std::vector<Vec3>& rest) {
    std::vector<int> next(rest.size(), kNoJoint);
    std::vector<double> below(rest.size(), 0);
    for (int j = skeleton.size(); j-- > 0;) {
        const int parent = skeleton[j].parent;
        if (parent == kNoJoint) continue;
        if (const double length = below[j] + glm::distance(rest[j], rest[parent]); length >= below[parent]) {
            below[parent] = length;
            next[parent] = j;
        }
    }
    return next;
}

}  // namespace

TurnFit make_turn_fit(const Skeleton& skeleton, const std::vector<Affine>& rest, const Rig& rig, const Vec3& forward) {
    constexpr double kShortestBone = 0.05;  // Of the thigh.
    const Side& left = rig.sides[0];
    const Side& right = rig.sides[1];
    TurnFit fit{skeleton, {}, std::vector<BoneCues>(rest.size()), {left.upper_leg, right.upper_leg}};
    for (const Affine& joint : rest) fit.rest.push_back(joint.position);
    const auto are_apart = [&](int a, int b) {
        return glm::distance(fit.rest[a], fit.rest[b]) >
               kShortestBone * glm::distance(fit.rest[left.upper_leg], fit.rest[left.lower_leg]);
    };
    fit.shoulders = fit.thighs;
    for (int Side::*part : {&Side::upper_arm, &Side::shoulder}) {
        if (std::min(left.*part, right.*part) != kNoJoint && are_apart(left.*part, right.*part))
            fit.shoulders = {left.*part, right.*part};
    }

    std::vector<int> next = longest_branches(skeleton, fit.rest);
    std::vector<int> trunk{rig.hips};
    trunk.insert(trunk.end(), rig.spine.begin(), rig.spine.end());
    for (std::size_t i = 0; i < trunk.size(); ++i)
        fit.bones[trunk[i]].trunk_share =
            static_cast<double>(i) / static_cast<double>(std::max<std::size_t>(trunk.size() - 1, 1));
    trunk.insert(trunk.end(), rig.neck.begin(), rig.neck.end());
    trunk.push_back(rig.head);
    for (std::size_t i = 1; i < trunk.size(); ++i) next[trunk[i - 1]] = trunk[i];
    for (int j = 0; j < skeleton.size(); ++j) {
        int aim = next[j];
        // A config's roles may lead round in a circle.
        for (int steps = 0; aim != kNoJoint && !are_apart(j, aim); ++steps)
            aim = steps < skeleton.size() ? next[aim] : kNoJoint;
        fit.bones[j].aim = aim;
    }
    for (const Side& side : rig.sides) {
        const auto add_limb = [&](int upper, int lower, int end, const Vec3& swing) {
            fit.bones[upper] = {lower, end, unit_or(glm::cross(fit.rest[lower] - fit.rest[upper], swing), kLeft)};
            fit.bones[lower].aim = end;
        };
        add_limb(side.upper_leg, side.lower_leg, side.foot, -forward);
        if (side.has_arm()) add_limb(side.upper_arm, side.lower_arm, side.hand, forward);
    }
    return fit;
}

std::vector<Quat> fit_turns(const TurnFit& fit, std::span<const Vec3> at) {
    std::vector<Quat> turns;
    for (int j = 0; j < fit.skeleton.size(); ++j) {
        const int parent = fit.skeleton[j].parent;
        turns.push_back(glm::normalize(fit_turn(fit, j, parent == kNoJoint ? kNoRotation : turns[parent], at)));
    }
    return turns;
}

}  // namespace rigbake
