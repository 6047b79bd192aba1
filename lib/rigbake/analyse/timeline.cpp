#include "rigbake/analyse/timeline.hpp"

#include "rigbake/anim/pose.hpp"
#include "rigbake/body/legless.hpp"

namespace rigbake {
namespace {

/// The body's main joints, or every joint of a creature that has no roles.
std::vector<int> body_joints(const Character& character) {
    std::vector<int> joints;
    for (const Role& role : roles_of(character.rig)) {
        if (!role.is_list && role.name != "root" && role.name != "jaw")
            joints.insert(joints.end(), role.joints.begin(), role.joints.end());
    }
    if (character.rig.has_legs() || is_legless(character)) return joints;
    for (int j = 0; j < character.skeleton.size(); ++j) {
        if (character.skeleton[j].is_bone) joints.push_back(j);
    }
    return joints;
}

bool opens_with_calibration(const Character& character, const Clip& clip, const std::vector<int>& joints) {
    constexpr double kJumpM = 0.25;
    if (clip.frames < 4 || !character.rig.has_legs()) return false;
    Pose a(character.skeleton, clip);
    Pose b(character.skeleton, clip);
    const auto step = [&](int frame) {
        a.seek(frame);
        b.seek(frame + 1);
        double largest = 0;
        for (const int joint : joints) largest = std::max(largest, glm::distance(a.position(joint), b.position(joint)));
        return largest;
    };
    const double second = step(1);
    const double first = step(0);
    if (first < kJumpM * character.scale() || first < 2.5 * second) return false;
    // A punch can start as suddenly, but not from straight knees and elbows.
    const auto is_straight = [&](int upper, int lower, int end) {
        return angle_between(a.position(lower) - a.position(upper), a.position(end) - a.position(lower)) < 15 * kDegree;
    };
    return std::all_of(character.rig.sides.begin(), character.rig.sides.end(), [&](const Side& side) {
        return is_straight(side.upper_leg, side.lower_leg, side.foot) &&
               (!side.has_arm() || is_straight(side.upper_arm, side.lower_arm, side.hand));
    });
}

/// The furthest that any of the joints is from where it is on another frame. Metres and radians.
struct PoseGap {
    double distance = 0;
    double angle = 0;
};

/// With frame `from` carried along by the travel and the turn of the first joint, which is `motion`.
PoseGap gap_between(const Character& character, const Clip& clip, const std::vector<int>& joints, int from, int to,
                    Affine& motion) {
    Pose start(character.skeleton, clip);
    Pose end(character.skeleton, clip);
    start.seek(from);
    end.seek(to);
    const int anchor = joints[0];
    const Quat turn = end.rotation(anchor) * glm::conjugate(start.rotation(anchor));
    const Quat yaw = glm::normalize(Quat(turn.w, 0, turn.y, 0));
    motion = {glm::mat3_cast(yaw), end.position(anchor) - yaw * start.position(anchor)};
    PoseGap gap;
    for (const int joint : joints) {
        gap.distance = std::max(gap.distance, glm::distance(motion * start.position(joint), end.position(joint)));
        gap.angle = std::max(gap.angle, angle_between(yaw * start.rotation(joint), end.rotation(joint)));
    }
    return gap;
}

void find_cycle(const Character& character, const Clip& clip, const std::vector<int>& joints, Timeline& timeline) {
    constexpr double kSeamM = 0.02;
    constexpr double kSeamAngle = 4 * kDegree;
    constexpr double kRoughSteps = 1.25;
    constexpr int kShortestRough = 8;  // In fewer frames, any two poses are about a step apart.
    const int first = timeline.first;
    const int last = clip.frames - 1;
    if (last - first < 2 || joints.empty()) return;
    Affine cycle;
    const PoseGap seam = gap_between(character, clip, joints, first, last, cycle);
    const auto is_within = [&](const PoseGap& more) {
        return seam.distance < std::max(kSeamM * character.scale(), kRoughSteps * more.distance) &&
               seam.angle < std::max(kSeamAngle, kRoughSteps * more.angle);
    };
    if (is_within({})) timeline.cycle = timeline.rough_cycle = cycle;
    if (timeline.cycle || last - first < kShortestRough) return;
    Affine step;
    if (is_within(gap_between(character, clip, joints, first, first + 1, step)) &&
        is_within(gap_between(character, clip, joints, last - 1, last, step)))
        timeline.rough_cycle = cycle;
}

}  // namespace

Timeline read_timeline(const Character& character, const Clip& clip) {
    const std::vector<int> joints = body_joints(character);
    Timeline timeline{opens_with_calibration(character, clip, joints) ? 1 : 0};
    find_cycle(character, clip, joints, timeline);
    return timeline;
}

Timeline read_source_timeline(const Character& character, const Clip& clip) {
    Timeline timeline = read_timeline(character, clip);
    timeline.cycle = timeline.rough_cycle;
    return timeline;
}

}  // namespace rigbake
