// Joints that turn as no body's do.

#include "rigbake/body/ranges.hpp"
#include "rigbake/quality/faults.hpp"
#include "rigbake/retarget/pairs.hpp"

namespace rigbake {
namespace {

/// Those inside a limb at which it does not fold, and those beside it that are named for twist.
std::vector<TwistJoint> joints_that_twist(const Character& character) {
    std::vector<TwistJoint> twists = find_twist_joints(character);
    std::erase_if(
        twists, [&](const TwistJoint& twist) { return is_ancestor(character.skeleton, twist.joint, twist.bone_end); });
    for (const Chain& limb : chains_of(character)) {
        for (std::size_t k = 1; k < limb.joints.size() && limb.middle != kNoJoint; ++k) {
            if (!is_ancestor(character.skeleton, limb.joints[k - 1], limb.joints[k])) continue;
            for (const int joint : joints_between(character.skeleton, limb.joints[k - 1], limb.joints[k]))
                twists.push_back({joint, limb.joints[k - 1], limb.joints[k]});
        }
    }
    return twists;
}

}  // namespace

WorstPlace find_overturned(const MeasuredClip& measured) {
    constexpr double kBearingWrist = 100 * kDegree;  // A hand that bears weight bends further than it can by itself.
    const Character& character = measured.character;
    WorstPlace worst;
    if (!character.rest_is_neutral) return worst;
    const double least = measured.hints.least(Fault::range) * kDegree;
    for (JointRange range : ranges_of(character)) {
        for (const Side& side : character.rig.sides) {
            if (range.joint == side.hand) range.most.swing = std::max(range.most.swing, kBearingWrist);
        }
        // A Biped's clavicles hang from its neck, and turn back by as much as that does.
        if (range.joint != character.rig.head && std::ranges::count(character.rig.neck, range.joint) == 0 &&
            std::ranges::count(character.rig.neck, character.skeleton[range.joint].parent) > 0)
            range.most = {range.most.swing + kMostVertebraTurn, range.most.twist + kMostVertebraTurn};
        const Channel<Quatf>& keys = measured.clip.tracks[range.joint].rotation;
        const int first = measured.timeline.first;
        worst.consider(0, range.joint, first);
        // Neither swing nor twist is larger than the whole turn.
        const double surely_within = std::cos(std::min(std::min(range.most.swing, range.most.twist) + least, kPi) / 2);
        const Quatf neutral = range.neutral;
        const int end = keys.values.size() > 1 ? measured.clip.frames : first + static_cast<int>(keys.values.size());
        for (int f = first; f < end; ++f) {
            if (std::abs(glm::dot(neutral, keys.at(f))) >= surely_within) continue;
            const SwingTwist turn = swing_twist(range, renormalised(Quat(keys.at(f))));
            worst.consider(std::max(turn.swing - range.most.swing, std::abs(turn.twist) - range.most.twist),
                           range.joint, f);
        }
    }
    return worst;
}

WorstPlace find_twist_flip(const MeasuredClip& measured) {
    const Clip& clip = measured.clip;
    const int first = measured.timeline.first;
    const int glance = measured.frames_a_glance();
    const double least = measured.hints.least(Fault::twist_flip) * kDegree;
    const auto turn = [&](int joint, int frame) {
        const std::vector<Quatf>& keys = clip.tracks[joint].rotation.values;
        return keys.size() < 2 ? 0 : angle_between(Quat(keys[frame - glance]), Quat(keys[frame]));
    };
    WorstPlace worst;
    for (const TwistJoint& twist : joints_that_twist(measured.character)) {
        const std::vector<Quatf>& keys = clip.tracks[twist.joint].rotation.values;
        worst.consider(0, twist.joint, first);
        const double too_small = std::cos(std::min(std::max(least, worst.size), kPi) / 2);
        for (int f = first + glance; f < std::ssize(keys); ++f) {
            if (std::abs(glm::dot(keys[f - glance], keys[f])) >= too_small) continue;
            // The end of a limb turns back by as much as a twist joint that it hangs from flips, so that is no excuse.
            const bool carries_end = is_ancestor(measured.character.skeleton, twist.joint, twist.bone_end);
            const double followed = std::max(turn(twist.bone, f), carries_end ? 0 : turn(twist.bone_end, f));
            worst.consider(turn(twist.joint, f) - followed, twist.joint, f);
        }
    }
    return worst;
}

}  // namespace rigbake
