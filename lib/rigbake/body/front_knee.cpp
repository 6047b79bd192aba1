#include "rigbake/body/front_knee.hpp"

#include "rigbake/body/clip_samples.hpp"
#include "rigbake/body/mean_pose.hpp"
#include "rigbake/body/one_bone_limbs.hpp"
#include "rigbake/maths/bend.hpp"

namespace rigbake {
namespace {

/// The only joint of a front leg is modelled forwards if it is bent this far that way.
constexpr double kLeastForwardKnee = 2 * kDegree;

double bend_at_rest(const Character& character, int top, int middle, int end) {
    const auto at = [&](int joint) { return character.rest[joint].position; };
    return signed_bend(at(middle) - at(top), at(end) - at(middle), glm::cross(kUp, character.forward));
}

/// 1 if the clips fold the front legs forwards, -1 if backwards, and 0 if they fold them both ways or not at all.
int front_fold_in_clips(const CharacterSource& source, const std::vector<int>& file_joints,
                        const Character& character) {
    constexpr int kSamples = 64;
    constexpr int kClearMajority = 3;  // To one.
    int forwards = 0;
    int backwards = 0;
    sample_clips(source.skeleton, source.clips, kSamples, [&](Pose& pose) {
        for (const Side& side : character.rig.sides) {
            const int upper = file_joints.empty() ? side.upper_arm : file_joints[side.upper_arm];
            const int lower = file_joints.empty() ? side.lower_arm : file_joints[side.lower_arm];
            if (std::max(upper, lower) >= source.skeleton.size()) continue;
            // The next joint may hang from a control, or be none of the file's.
            const int next = folding_joints(character, side, true)[2];
            const Vec3 end =
                pose.to_world(lower, inverse(character.rest[side.lower_arm]) * character.rest[next].position);
            const Quat turn = pose.rotation(upper) * glm::conjugate(orientation(character.rest[side.upper_arm].basis));
            const double bend = signed_bend(pose.position(lower) - pose.position(upper), end - pose.position(lower),
                                            turn * glm::cross(kUp, character.forward));
            forwards += bend > kLeastRestFold ? 1 : 0;
            backwards += bend < -kLeastRestFold ? 1 : 0;
        }
    });
    if (forwards > kClearMajority * backwards) return 1;
    return backwards > kClearMajority * forwards ? -1 : 0;
}

/// Adds `change` to the bend. The paw stays on its line from the top of the leg, and is not turned.
void bend_front_knee(Character& character, const Side& side, double change) {
    std::vector<Affine>& pose = character.rest;
    const auto reach = [&] { return pose[side.hand].position - pose[side.upper_arm].position; };
    const Vec3 line = reach();
    const Quat bend = rotation_about(glm::cross(kUp, character.forward), change);
    turn_branch(character.skeleton, side.lower_arm, bend, pose);
    const Quat swing = shortest_arc(reach(), line);
    turn_branch(character.skeleton, side.upper_arm, swing, pose);
    turn_branch(character.skeleton, side.hand, glm::conjugate(swing * bend), pose);
}

}  // namespace

std::vector<int> folding_joints(const Character& character, const Side& side, bool front) {
    const auto at = [&](int joint) { return character.rest[joint].position; };
    const auto [top, middle, foot] = front ? std::array{side.upper_arm, side.lower_arm, side.hand}
                                           : std::array{side.upper_leg, side.lower_leg, side.foot};
    std::vector<int> joints{top, middle};
    const double shortest = 0.06 * glm::distance(at(top), at(foot));
    if (is_ancestor(character.skeleton, middle, foot)) {
        for (const int joint : joints_between(character.skeleton, middle, foot)) {
            const Vec3 before = at(joint) - at(joints.back());
            const Vec3 after = at(foot) - at(joint);
            // An animal's wrist is straight at rest. Any other straight joint only divides a bone.
            const bool is_wrist = front && joints.size() == 2 && glm::length(before) > 0.7 * glm::length(after);
            if (std::min(glm::length(before), glm::length(after)) > shortest &&
                (is_wrist || angle_between(before, after) > kLeastRestFold / 2))
                joints.push_back(joint);
        }
    }
    joints.push_back(foot);
    return joints;
}

bool has_forward_knee(const Character& character, const Side& side) {
    const std::vector<int> joints = folding_joints(character, side, true);
    const double bend = bend_at_rest(character, joints[0], joints[1], joints[2]);
    if (joints.size() > 3) return bend > kLeastRestFold;
    if (bend > kLeastForwardKnee) return true;
    const auto at = [&](int joint) { return character.rest[joint].position; };
    if (bend < -kLeastRestFold || is_one_bone(at(side.upper_arm), at(side.lower_arm), at(side.hand))) return false;
    // A rig with no knee in its hind leg has no elbow either.
    const bool has_only_hock = bend_at_rest(character, side.upper_leg, side.lower_leg, side.foot) < -kLeastRestFold &&
                               character.skeleton[side.foot].parent == side.lower_leg;
    return has_only_hock || is_one_bone(at(side.upper_leg), at(side.lower_leg), at(side.foot));
}

void bend_front_knees_as_clips_do(const CharacterSource& source, const std::vector<int>& file_joints,
                                  Character& character) {
    constexpr double kClearBend = kLeastRestFold + 1 * kDegree;  // It takes under 1% off the leg's length.
    const Rig& rig = character.rig;
    if (!rig.quadruped || !rig.has_legs() || !std::ranges::all_of(rig.sides, &Side::has_arm)) return;
    const int shown = front_fold_in_clips(source, file_joints, character);
    if (shown == 0) return;
    for (const Side& side : rig.sides) {
        const std::vector<int> joints = folding_joints(character, side, true);
        const double bend = bend_at_rest(character, joints[0], joints[1], joints[2]);
        if (std::abs(bend) <= kLeastRestFold && has_forward_knee(character, side) != (shown > 0) &&
            is_ancestor(character.skeleton, side.lower_arm, side.hand))
            bend_front_knee(character, side, shown * kClearBend - bend);
    }
}

}  // namespace rigbake
