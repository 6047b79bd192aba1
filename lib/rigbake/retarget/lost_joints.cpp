#include "rigbake/retarget/lost_joints.hpp"

#include <set>

#include "rigbake/base/text.hpp"
#include "rigbake/body/roles/attachment.hpp"
#include "rigbake/body/skin_weights.hpp"
#include "rigbake/retarget/pairs.hpp"

namespace rigbake {
namespace {

bool is_digit_or_eye(const Character& character, int joint) {
    return std::ranges::any_of(character.rig.sides, [&](const Side& side) {
        const auto is_its = [&](const std::vector<int>& finger) {
            return !finger.empty() && (finger[0] == joint || is_ancestor(character.skeleton, finger[0], joint));
        };
        return joint == side.eye || is_ancestor(character.skeleton, side.foot, joint) ||
               std::ranges::any_of(side.fingers, is_its);
    });
}

}  // namespace

std::vector<int> find_unpaired_joints(const TransferSettings& settings, const Character& source,
                                      const Character& target) {
    if (source.skin->meshes.empty()) return {};
    // The trunk and limbs are carried as wholes, with the joints inside them.
    std::vector<bool> carried = body_joints(source);
    const auto carry = [&](int joint, bool is_carried) {
        if (joint != kNoJoint) carried[joint] = is_carried;
    };
    const Rig& own = target.rig;
    carry(source.rig.jaw, own.jaw != kNoJoint);
    for (const int joint : source.rig.tail) carry(joint, !own.tail.empty());
    for (std::size_t s = 0; s < own.sides.size(); ++s) {
        const Side& side = source.rig.sides[s];
        carry(side.eye, own.sides[s].eye != kNoJoint);
        carry(side.toes, own.sides[s].toes != kNoJoint);
        for (std::size_t f = 0; f < side.fingers.size(); ++f) {
            for (const int joint : side.fingers[f]) carry(joint, !own.sides[s].fingers[f].empty());
        }
    }
    for (const TwistJoint& twist : find_twist_joints(source)) carried[twist.joint] = true;
    for (const OtherPair& pair : pair_others(settings, source, target)) carried[pair.source] = true;
    const SkinWeights weights = weigh_joints(source.skeleton, *source.skin);
    const std::vector<bool> on_body = carried_by_body(source);
    std::vector<int> unpaired;
    for (int j = 0; j < source.skeleton.size(); ++j) {
        if (!carried[j] && weights.own[j] > 0 && (on_body[j] || source.characters_in_file.empty()))
            unpaired.push_back(j);
    }
    return unpaired;
}

std::vector<int> moving_joints(const Character& character, const Clip& clip, std::vector<int> joints) {
    constexpr double kSeenAngle = 2 * kDegree;
    constexpr double kSeenLegs = 0.005;
    constexpr float kSeenGrowth = 0.02F;
    std::erase_if(joints, [&](int j) {
        const Track& track = clip.tracks[j];
        const int parent = character.skeleton[j].parent;
        const Mat3 to_metres = parent == kNoJoint ? Mat3(1) : character.rest[parent].basis;
        const auto turns = [&](const Quatf& q) {
            return angle_between(Quat(q), Quat(track.rotation.values[0])) > kSeenAngle;
        };
        const auto shifts = [&](const Vec3f& t) {
            return glm::length(to_metres * Vec3(t - track.translation.values[0])) > kSeenLegs * character.leg_length;
        };
        const auto grows = [&](const Vec3f& scale) {
            return glm::distance(scale, track.scale.values[0]) > kSeenGrowth * glm::length(scale);
        };
        return std::ranges::none_of(track.rotation.values, turns) &&
               std::ranges::none_of(track.translation.values, shifts) &&
               std::ranges::none_of(track.scale.values, grows);
    });
    return joints;
}

void report_lost_joints(const Character& source, const std::vector<std::vector<int>>& lost, Notes& notes) {
    std::set<int> joints;
    for (const std::vector<int>& own : lost) joints.insert(own.begin(), own.end());
    std::vector<std::string> digits;
    std::vector<std::string> others;
    for (const int j : joints)
        (is_digit_or_eye(source, j) ? digits : others).push_back(joint_label(source.skeleton, j));
    if (!others.empty()) {
        notes.warn(
            "these joints are animated and move skin, but drive nothing on the target: {}; retarget.map pairs joints",
            quoted_list(others, 6));
    }
    if (!digits.empty()) notes.note("the target has no fingers, toes or eyes to follow {}", quoted_list(digits, 4));
}

}  // namespace rigbake
