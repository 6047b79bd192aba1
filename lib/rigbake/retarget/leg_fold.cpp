#include "rigbake/retarget/leg_fold.hpp"

#include "rigbake/body/front_knee.hpp"
#include "rigbake/maths/bend.hpp"

namespace rigbake {
namespace {

/// A fold stays between these, so that it neither locks straight nor closes on itself.
constexpr double kMostOpen = 4 * kDegree;
constexpr double kMostClosed = 160 * kDegree;
/// A straight wrist gives way where the other folds would have to close further than this.
constexpr double kWellClosed = 135 * kDegree;
/// From the thighs to the head, against the vertical.
constexpr double kLevelTrunk = 50 * kDegree;

/// From each joint to the foot, with these changes to the bends.
void lay_out_leg(const FoldedLeg& leg, const std::vector<double>& changes, std::vector<Vec3>& to_foot) {
    double angle = 0;
    for (std::size_t i = 0; i < leg.bones.size(); ++i) {
        angle += i > 0 ? changes[i - 1] : 0;
        to_foot[i] = rotation_about(leg.hinge, angle) * leg.bones[i];
    }
    for (std::size_t i = leg.bones.size() - 1; i-- > 0;) to_foot[i] += to_foot[i + 1];
}

}  // namespace

FoldedLeg make_folded_leg(const Character& character, const Side& side, bool front) {
    const auto at = [&](int joint) { return character.rest[joint].position; };
    FoldedLeg leg{folding_joints(character, side, front), {}, {}, {}, glm::cross(kUp, character.forward)};
    for (std::size_t i = 1; i < leg.joints.size(); ++i) leg.bones.push_back(at(leg.joints[i]) - at(leg.joints[i - 1]));
    for (std::size_t i = 1; i < leg.bones.size(); ++i) {
        const double bend = signed_bend(leg.bones[i - 1], leg.bones[i], leg.hinge);
        leg.bends.push_back(bend);
        if (front && i == 1) {
            leg.sides.push_back(has_forward_knee(character, side) ? 1 : -1);
            continue;
        }
        const bool has_side = !front && std::abs(bend) > kLeastRestFold;
        leg.sides.push_back(has_side ? std::copysign(1.0, bend) : (i > 1 ? 0 : 1));
    }
    const auto span_at = [&](double fold) {
        std::vector<double> changes(leg.bends.size(), 0);
        for (std::size_t i = 0; i < changes.size(); ++i) {
            if (leg.sides[i] != 0) changes[i] = leg.sides[i] * fold - leg.bends[i];
        }
        std::vector<Vec3> to_foot(leg.bones.size());
        lay_out_leg(leg, changes, to_foot);
        return glm::length(to_foot[0]);
    };
    leg.longest = span_at(kMostOpen);
    leg.shortest = span_at(kWellClosed);
    return leg;
}

std::vector<double> bend_changes(const FoldedLeg& leg, Pose& pose, const Quat& turn) {
    const auto bone = [&](std::size_t i) { return pose.position(leg.joints[i + 1]) - pose.position(leg.joints[i]); };
    std::vector<double> changes;
    for (std::size_t i = 0; i < leg.bends.size(); ++i)
        changes.push_back(wrap_angle(signed_bend(bone(i), bone(i + 1), turn * leg.hinge) - leg.bends[i]));
    return changes;
}

void fold_towards(PoseEditor& pose, const Character& character, const FoldedLeg& leg, std::span<const double> changes,
                  const Quat& turn, const Vec3& goal) {
    constexpr int kSteps = 12;
    constexpr double kLargestStep = 20 * kDegree;
    const std::size_t count = leg.bends.size();
    std::vector<double> angles(count, 0);
    std::copy_n(changes.begin(), std::min(count, changes.size()), angles.begin());
    const auto keep_side = [&](std::size_t i) {
        if (leg.sides[i] == 0) return;
        angles[i] =
            leg.sides[i] * std::clamp((leg.bends[i] + angles[i]) * leg.sides[i], kMostOpen, kMostClosed) - leg.bends[i];
    };
    for (std::size_t i = 0; i < count; ++i) keep_side(i);

    // Newton's method on the one distance. It eases into the longest reach, near which the folds would snap open.
    std::vector<Vec3> to_foot(leg.bones.size());
    std::vector<double> slopes(count);
    const double longest = leg.longest;
    const Vec3 reach = goal - pose.position(leg.joints[0]);
    const double wanted = soft_limit(glm::length(reach), 0.97 * longest, longest);
    // A horse's elbow alone cannot fold its leg up, so in a crouch it kneels.
    const double cramped = smooth_step((1.25 - wanted / leg.shortest) / 0.9);
    if (count > 1 && leg.sides[0] < 0 && leg.sides[1] == 0 && cramped > 0)
        angles[1] = blend(angles[1], kMostClosed - leg.bends[1], cramped);
    for (int step = 0; step < kSteps; ++step) {
        lay_out_leg(leg, angles, to_foot);
        const double miss = wanted - glm::length(to_foot[0]);
        if (std::abs(miss) < 1e-5 * longest) break;
        double sum = 1e-6 * longest * longest;
        for (std::size_t i = 0; i < count; ++i) {
            // Each fold closes towards its own side, whichever way the line to the foot passes it.
            slopes[i] =
                -leg.sides[i] * std::abs(glm::dot(unit_or(to_foot[0], kUp), glm::cross(leg.hinge, to_foot[i + 1])));
            sum += slopes[i] * slopes[i];
        }
        for (std::size_t i = 0; i < count; ++i) {
            angles[i] += std::clamp(slopes[i] * miss / sum, -kLargestStep, kLargestStep);
            keep_side(i);
        }
    }
    lay_out_leg(leg, angles, to_foot);
    const Quat swung = shortest_arc(turn * to_foot[0], reach) * turn;
    double angle = 0;
    for (std::size_t i = 0; i < leg.bones.size(); ++i) {
        angle += i > 0 ? angles[i - 1] : 0;
        pose.orient(leg.joints[i],
                    swung * rotation_about(leg.hinge, angle) * orientation(character.rest[leg.joints[i]].basis));
    }
}

bool has_bent_stance(const Character& character) {
    const Rig& rig = character.rig;
    if (!rig.has_legs() || rig.quadruped || !character.rest_is_neutral || character.rest_source == "mean pose")
        return false;
    const auto at = [&](int Side::*joint) { return character.rest[rig.sides[0].*joint].position; };
    const Vec3 hinge = glm::cross(kUp, character.forward);
    // A body with a level trunk is no person, so even a slight fold in its leg is meant.
    const bool is_level = rig.head != kNoJoint && !character.skin->meshes.empty() &&
                          angle_between(character.rest[rig.head].position - at(&Side::upper_leg), kUp) > kLevelTrunk;
    return is_ancestor(character.skeleton, rig.sides[0].lower_leg, rig.sides[0].foot) &&
           std::abs(signed_bend(at(&Side::lower_leg) - at(&Side::upper_leg), at(&Side::foot) - at(&Side::lower_leg),
                                hinge)) > (is_level ? kLeastRestFold : kLeastStance);
}

}  // namespace rigbake
