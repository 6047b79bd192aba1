#include "rigbake/body/ranges.hpp"

namespace rigbake {
namespace {

// Swing, then twist. A reference pose may hold its arms level or down, so a shoulder's range has no middle to go by.
constexpr SwingTwist kVertebraRange{kMostVertebraTurn, kMostVertebraTurn};
constexpr SwingTwist kClavicleRange{45 * kDegree, 45 * kDegree};
constexpr SwingTwist kWristRange{75 * kDegree, 110 * kDegree};  // On many rigs it turns for the forearm too.
constexpr SwingTwist kHipRange{140 * kDegree, 80 * kDegree};
constexpr SwingTwist kAnkleRange{65 * kDegree, 50 * kDegree};
constexpr SwingTwist kToesRange{80 * kDegree, 80 * kDegree};

Quat twist_of(const Quat& turn, const Vec3& axis) {
    const double along = glm::dot(Vec3(turn.x, turn.y, turn.z), axis);
    return rotation_about(axis, 2 * arc_tangent(turn.w < 0 ? -along : along, std::abs(turn.w)));
}

}  // namespace

Quat neutral_rotation(const Character& character, int joint) {
    const int parent = character.skeleton[joint].parent;
    const Quat own = orientation(character.rest[joint].basis);
    return parent == kNoJoint ? own : glm::conjugate(orientation(character.rest[parent].basis)) * own;
}

std::vector<JointRange> ranges_of(const Character& character) {
    const Rig& rig = character.rig;
    std::vector<JointRange> ranges;
    const auto add = [&](int joint, const Vec3& along, const SwingTwist& most) {
        if (joint == kNoJoint) return;
        const Vec3 axis = glm::conjugate(orientation(character.rest[joint].basis)) * unit_or(along, kUp);
        ranges.push_back({joint, neutral_rotation(character, joint), axis, most});
    };
    const auto bone = [&](int from, int to) { return character.rest[to].position - character.rest[from].position; };
    const Vec3 along_spine = rig.quadruped ? character.forward : kUp;
    for (const std::vector<int>& joints : {rig.spine, rig.neck, {rig.head}}) {
        for (const int joint : joints) add(joint, along_spine, kVertebraRange);
    }
    for (const Side& side : rig.sides) {
        if (side.has_arm() && !rig.quadruped) {
            if (side.shoulder != kNoJoint) add(side.shoulder, bone(side.shoulder, side.upper_arm), kClavicleRange);
            add(side.hand, bone(side.lower_arm, side.hand), kWristRange);
        }
        if (side.has_leg() && !rig.quadruped) {
            add(side.upper_leg, bone(side.upper_leg, side.lower_leg), kHipRange);
            add(side.foot, bone(side.lower_leg, side.foot), kAnkleRange);
            add(side.toes, character.forward, kToesRange);
        }
    }
    return ranges;
}

std::optional<JointRange> range_of(const Character& character, int joint) {
    for (const JointRange& range : ranges_of(character)) {
        if (range.joint == joint) return range;
    }
    return std::nullopt;
}

SwingTwist swing_twist(const JointRange& range, const Quat& local) {
    const Quat turn = glm::conjugate(range.neutral) * local;
    const Vec3 vector(turn.x, turn.y, turn.z);
    const double along = glm::dot(vector, range.axis);
    return {2 * arc_tangent(glm::length(vector - range.axis * along), std::sqrt(turn.w * turn.w + along * along)),
            2 * arc_tangent(turn.w < 0 ? -along : along, std::abs(turn.w))};
}

SwingTwist widened(const JointRange& range, const Quat& animated) {
    const SwingTwist own = swing_twist(range, animated);
    return {std::max(range.most.swing, own.swing), std::max(range.most.twist, std::abs(own.twist))};
}

Quat within(const JointRange& range, const SwingTwist& most, const Quat& local) {
    const SwingTwist own = swing_twist(range, local);
    if (own.swing <= most.swing && std::abs(own.twist) <= most.twist) return local;
    const Quat turn = glm::conjugate(range.neutral) * local;
    const Quat swing = turn * glm::conjugate(twist_of(turn, range.axis));
    // Towards half a turn either way round is as near, so there the joint comes back to neutral and does not flip.
    const auto share = [](double angle, double limit) {
        return std::min(1.0, (kPi - angle) / std::max((kPi - limit) / 2, 1e-9));
    };
    const double tipped = std::min(own.swing, most.swing * share(own.swing, most.swing));
    const double twisted = std::min(std::abs(own.twist), most.twist * share(std::abs(own.twist), most.twist)) *
                           share(own.swing, most.swing);
    return range.neutral * blend(kNoRotation, swing, own.swing > 0 ? tipped / own.swing : 0) *
           rotation_about(range.axis, std::copysign(twisted, own.twist));
}

}  // namespace rigbake
