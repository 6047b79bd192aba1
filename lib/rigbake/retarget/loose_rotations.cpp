#include "rigbake/retarget/loose_rotations.hpp"

#include "rigbake/anim/pose.hpp"
#include "rigbake/body/fit_turns.hpp"
#include "rigbake/body/ranges.hpp"

namespace rigbake {
namespace {

/// On most frames of a sound clip, a joint's own left axis is within this of the line that its children show.
constexpr double kMostOffAxis = 35 * kDegree;

enum class Loose { nothing, legs, body };

Loose find_loose_rotations(const Character& character, const TurnFit& fit, const Clip& clip) {
    constexpr int kSamples = 32;
    constexpr std::size_t kFewestSamples = 4;
    constexpr double kPlainBend = 30 * kDegree;
    const Rig& rig = character.rig;
    std::array<std::vector<double>, 3> misses;  // Of the hips, the chest and the knees.
    Pose pose(character.skeleton, clip);
    const auto carried = [&](int joint, const Vec3& at_rest) {
        return pose.rotation(joint) * glm::conjugate(orientation(character.rest[joint].basis)) * at_rest;
    };
    const auto miss_across = [&](int joint, const std::array<int, 2>& pair) {
        return angle_between(carried(joint, fit.rest[pair[0]] - fit.rest[pair[1]]),
                             pose.position(pair[0]) - pose.position(pair[1]));
    };
    for (int frame = 0; frame < clip.frames; frame += clip.frames / kSamples + 1) {
        pose.seek(frame);
        misses[0].push_back(miss_across(rig.hips, fit.thighs));
        if (!rig.spine.empty() && fit.shoulders != fit.thighs)
            misses[1].push_back(miss_across(rig.spine.back(), fit.shoulders));
        for (const Side& side : rig.sides) {
            const Vec3 thigh = pose.position(side.lower_leg) - pose.position(side.upper_leg);
            const Vec3 shin = pose.position(side.foot) - pose.position(side.lower_leg);
            if (angle_between(thigh, shin) < kPlainBend) continue;
            // A knee may be built to bend backwards.
            const double miss =
                angle_between(carried(side.upper_leg, fit.bones[side.upper_leg].hinge), glm::cross(thigh, shin));
            misses[2].push_back(std::min(miss, kPi - miss));
        }
    }
    const auto is_off = [](const std::vector<double>& angles) {
        return angles.size() >= kFewestSamples && percentile(angles, 0.5) > kMostOffAxis;
    };
    if (is_off(misses[0]) || is_off(misses[1])) return Loose::body;
    return is_off(misses[2]) ? Loose::legs : Loose::nothing;
}

/// A solver that only places the shoulder may spin the collar bone about itself. If it does, this leaves it its swing.
bool untwist_collar_bone(const Character& character, const Side& side, Clip& clip) {
    constexpr int kSamples = 32;
    constexpr double kMostCollarTwist = 60 * kDegree;
    const Skeleton& skeleton = character.skeleton;
    if (side.shoulder == kNoJoint || side.upper_arm == kNoJoint || skeleton[side.upper_arm].parent != side.shoulder)
        return false;
    const Quat neutral = neutral_rotation(character, side.shoulder);
    const Vec3 bone = skeleton[side.upper_arm].rest.translation;
    PoseEditor pose(skeleton, clip);
    const auto swung = [&] {
        return shortest_arc(neutral * bone, pose.local(side.shoulder).rotation * bone) * neutral;
    };
    std::vector<double> twists;
    for (int frame = 0; frame < clip.frames; frame += clip.frames / kSamples + 1) {
        pose.seek(frame);
        twists.push_back(angle_between(swung(), pose.local(side.shoulder).rotation));
    }
    if (percentile(std::move(twists), 0.5) <= kMostCollarTwist) return false;
    for (int frame = 0; frame < clip.frames; ++frame) {
        pose.seek(frame);
        const Quat arm = pose.rotation(side.upper_arm);
        pose.set_local_rotation(side.shoulder, swung());
        pose.orient(side.upper_arm, arm);
    }
    return true;
}

}  // namespace

bool refit_loose_rotations(const Character& character, Clip& clip) {
    const Rig& rig = character.rig;
    const Skeleton& skeleton = character.skeleton;
    if (!character.skin->meshes.empty() || !character.rest_is_neutral || !rig.has_legs() || rig.quadruped ||
        rig.hips == kNoJoint || rig.head == kNoJoint)
        return false;
    const TurnFit fit = make_turn_fit(skeleton, character.rest, rig, character.forward);
    const Loose loose = find_loose_rotations(character, fit, clip);
    bool untwisted = false;
    for (const Side& side : rig.sides) untwisted = untwist_collar_bone(character, side, clip) || untwisted;
    if (loose == Loose::nothing) return untwisted;
    const auto is_refitted = [&](int joint) {
        const auto has_it = [&](const Side& side) { return joint == side.upper_leg || joint == side.lower_leg; };
        return loose == Loose::body || std::ranges::any_of(rig.sides, has_it);
    };
    PoseEditor pose(skeleton, clip);
    std::vector<Vec3> at(character.rest.size());
    std::vector<Quat> own(at.size());
    for (int frame = 0; frame < clip.frames; ++frame) {
        pose.seek(frame);
        for (int j = 0; j < skeleton.size(); ++j) {
            at[j] = pose.position(j);
            own[j] = pose.rotation(j);
        }
        const std::vector<Quat> turns = fit_turns(fit, at);
        for (int j = 0; j < skeleton.size(); ++j) {
            if (is_ancestor(skeleton, j, rig.hips)) continue;
            if (glm::distance(pose.position(j), at[j]) > 1e-6 * character.leg_length) pose.move_to(j, at[j]);
            pose.orient(j, is_refitted(j) ? turns[j] * orientation(character.rest[j].basis) : own[j]);
        }
    }
    return true;
}

}  // namespace rigbake
