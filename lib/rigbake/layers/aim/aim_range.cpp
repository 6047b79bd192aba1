#include "rigbake/layers/aim/aim_range.hpp"

#include "rigbake/body/ranges.hpp"

namespace rigbake {
namespace {

/// From its neutral pose, as an axis times an angle in its parent's axes.
Vec3 turn_of(const Pose& pose, const Vertebra& vertebra) {
    return to_axis_angle(pose.local(vertebra.joint).rotation * glm::conjugate(vertebra.neutral));
}

bool is_within(const Quat& a, const Quat& b, double angle) {
    return std::abs(glm::dot(a, b)) >= sin_cos(angle / 2).cos;
}

bool is_beyond(const Pose& pose, const Vertebra& vertebra, double most) {
    return !is_within(pose.local(vertebra.joint).rotation, vertebra.neutral, most + 1e-5);
}

}  // namespace

std::vector<Vertebra> vertebrae_of(const Character& character, const std::vector<int>& joints) {
    std::vector<Vertebra> column;
    column.reserve(joints.size());
    for (const int joint : joints) column.push_back({joint, neutral_rotation(character, joint)});
    return column;
}

void read_ranges(const Pose& pose, std::span<const Vertebra> column, std::vector<double>& most) {
    most.assign(column.size(), kMostVertebraTurn);
    for (std::size_t i = 0; i < column.size(); ++i) {
        if (!is_within(pose.local(column[i].joint).rotation, column[i].neutral, most[i]))
            most[i] = glm::length(turn_of(pose, column[i]));
    }
}

bool is_well_within(const Pose& pose, std::span<const Vertebra> column) {
    double sum = 0;
    for (const Vertebra& vertebra : column) sum += angle_between(pose.local(vertebra.joint).rotation, vertebra.neutral);
    return sum < kMostVertebraTurn;
}

bool is_beyond_range(const Pose& pose, std::span<const Vertebra> column, std::span<const double> most) {
    for (std::size_t i = 0; i < column.size(); ++i) {
        if (is_beyond(pose, column[i], most[i])) return true;
    }
    return false;
}

void share_excess(PoseEditor& pose, std::span<const Vertebra> column, std::span<const double> most) {
    const auto excess_of = [&](std::size_t i) {
        const Vec3 turn = turn_of(pose, column[i]);
        return pose.rotation(pose.skeleton()[column[i].joint].parent) * turn * (1 - most[i] / glm::length(turn));
    };
    for (std::size_t i = column.size(); i-- > 1;) {
        if (!is_beyond(pose, column[i], most[i])) continue;
        const Quat kept = pose.rotation(column[i].joint);
        const Quat share = from_axis_angle(excess_of(i) / static_cast<double>(i));
        for (std::size_t below = 0; below < i; ++below) pose.turn(column[below].joint, share);
        pose.orient(column[i].joint, kept);
    }
    // What the lowest cannot take goes back up, to any that has room.
    for (std::size_t i = 0; i < column.size(); ++i) {
        if (!is_beyond(pose, column[i], most[i])) continue;
        const bool is_top = i + 1 == column.size();
        const Quat kept = pose.rotation(column[is_top ? i : i + 1].joint);
        pose.turn(column[i].joint, from_axis_angle(-excess_of(i)));
        if (!is_top) pose.orient(column[i + 1].joint, kept);
    }
}

Quat within_reach(const Quat& turn, int joints, const Quat& animated) {
    const double whole =
        std::max(std::min(kHeadReach, joints * kMostVertebraTurn), angle_between(kNoRotation, animated));
    const double gaze = std::max(std::min(kGazeReach, whole), angle_between(kForward, forward_of(animated)));
    const JointRange face{kNoJoint, kNoRotation, kForward};
    const double swing = std::min(swing_twist(face, turn).swing, gaze);
    // The cosines of a swing's and a twist's halves multiply to that of the whole turn's.
    const double roll = 2 * std::acos(std::min(std::cos(whole / 2) / std::max(std::cos(swing / 2), 1e-9), 1.0));
    return within(face, {gaze, roll}, turn);
}

}  // namespace rigbake
