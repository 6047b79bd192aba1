// Directions here are in the character's own axes on each frame, so that a loop that turns still repeats.

#include "rigbake/layers/aim/aim_head.hpp"

#include "rigbake/anim/pose.hpp"
#include "rigbake/body/ranges.hpp"
#include "rigbake/layers/aim/aim_angles.hpp"
#include "rigbake/layers/aim/aim_range.hpp"

namespace rigbake {
namespace {

constexpr double kEyeRange = 35 * kDegree;

/// The head on one frame, in the world.
struct HeadPose {
    Vec3 position{0};
    Quat rotation = kNoRotation;
    Quat parent = kNoRotation;
    bool is_even = true;
};

std::vector<HeadPose> read_head(const Skeleton& skeleton, const Clip& clip, Run frames, int head) {
    std::vector<HeadPose> poses;
    poses.reserve(frames.length());
    for_each_pose(skeleton, clip, frames, [&](const PoseBlock& block, int lane, int /*frame*/) {
        poses.push_back({block[head].position(lane), renormalised(block[head].rotation(lane)),
                         renormalised(block[skeleton[head].parent].rotation(lane)), block.is_even(head)});
    });
    return poses;
}

/// Level axes that look along `direction`. `heading` is the direction's own, except near straight up or down.
Quat level_axes(const Vec3& direction, double heading) {
    const Quat near = look_rotation(heading, elevation_of(direction));
    const Vec3 reached = near * kForward;
    const Vec3 miss = glm::cross(reached, direction);
    return glm::dot(miss, miss) < 1e-24 && glm::dot(reached, direction) > 0 ? near
                                                                            : shortest_arc(reached, direction) * near;
}

/// The face axes of `joint` on each frame.
std::vector<Quat> face_track(const Character& character, const Clip& clip, const TargetPath& path, int joint) {
    const Quat to_face = face_axes(character, joint);
    std::vector<Quat> axes;
    Pose pose(character.skeleton, clip);
    for (int i = 0; i < path.frames.length(); ++i) {
        pose.seek(path.frames.first + i);
        axes.push_back(glm::conjugate(path.facings[i]) * pose.rotation(joint) * to_face);
    }
    return axes;
}

/// From the head to the target.
std::vector<Vec3> find_offsets(const Character& character, const TargetPath& path, const std::vector<HeadPose>& poses) {
    std::vector<Vec3> offsets(poses.size());
    for (std::size_t i = 0; i < poses.size(); ++i)
        offsets[i] = glm::conjugate(path.facings[i]) * (path.points[i] - poses[i].position);
    // The spine has moved the head, perhaps onto the target.
    const double radius = 0.03 * character.leg_length;
    const auto is_inside = [&](const Vec3& offset) { return glm::dot(offset, offset) < radius * radius; };
    if (std::any_of(offsets.begin(), offsets.end(), is_inside)) bridge_close_passes(offsets, path.times, radius);
    return offsets;
}

/// Turning the head moves the eyes. The point of their line of sight that is as far from the joint as the target is
/// has to go there; levelling the head again disturbs that a little, so it is repeated.
std::vector<Vec3> find_gazes(const std::vector<Vec3>& offsets, const std::vector<double>& rolls, const Vec3& eye_offset,
                             const TargetPath& path) {
    std::vector<Vec3> gazes(offsets.size());
    for (std::size_t i = 0; i < gazes.size(); ++i) gazes[i] = unit_or(offsets[i], kForward);
    const Vec3 across = reject(eye_offset, kForward);
    if (across == Vec3(0)) return gazes;
    const std::vector<double> headings = steady_headings(offsets, path.times, path.loops);
    for (std::size_t i = 0; i < gazes.size(); ++i) {
        const bool steady = std::abs(wrap_angle(headings[i] - heading_of(gazes[i]))) < 1e-9;
        const double ahead = std::sqrt(std::max(glm::dot(offsets[i], offsets[i]) - glm::dot(across, across), 0.0));
        const Vec3 sighted = rotation_about(kForward, rolls[i]) * (across + kForward * ahead);
        for (int pass = 0; pass < 60; ++pass) {
            const Vec3 now = level_axes(gazes[i], steady ? heading_of(gazes[i]) : headings[i]) * sighted;
            if (angle_between(now, offsets[i]) < 1e-9) break;
            gazes[i] = shortest_arc(now, offsets[i]) * gazes[i];
        }
    }
    return gazes;
}

/// The yaws and pitches of `gazes` as `axes` see them, kept within limits.
std::vector<Vec2> limited_angles(const std::vector<Vec3>& gazes, const std::vector<Quat>& axes,
                                 const AngleLimits& limits, double soft_edge, const TargetPath& path) {
    std::vector<Vec3> seen;
    for (std::size_t i = 0; i < gazes.size(); ++i) seen.push_back(glm::conjugate(axes[i]) * gazes[i]);
    std::vector<double> yaws = steady_headings(seen, path.times, path.loops);
    if (limits.yaw.high - limits.yaw.low < 2 * kPi - 1e-9)
        yaws = clamp_yaws(yaws, path.times, limits.yaw, soft_edge, path.loops);
    const bool free_pitch = limits.pitch.high - limits.pitch.low > kPi - 1e-9;
    std::vector<Vec2> angles;
    for (std::size_t i = 0; i < gazes.size(); ++i)
        angles.emplace_back(yaws[i], soft_clamp(elevation_of(seen[i]), limits.pitch, free_pitch ? 0 : soft_edge));
    return angles;
}

void limit_speed(std::vector<Vec3>& gazes, const TargetPath& path, double max_speed) {
    Vec3 previous = gazes[0];
    for (int pass = path.loops ? 0 : 1; pass < 2; ++pass) {
        for (std::size_t i = 0; i < gazes.size(); ++i) {
            if (i > 0) previous = glm::conjugate(path.facings[i]) * path.facings[i - 1] * previous;
            const double most = i > 0 ? max_speed * (path.times[i] - path.times[i - 1]) : 0;
            const double angle = angle_between(previous, gazes[i]);
            previous =
                angle > most ? blend(kNoRotation, shortest_arc(previous, gazes[i]), most / angle) * previous : gazes[i];
            if (pass == 1) gazes[i] = previous;
        }
    }
}

/// The neck's joints that carry the head, and the arms that hang from them, which stay where they are.
struct Neck {
    std::vector<int> joints;
    std::vector<int> arms;
};

Neck neck_of(const Character& character, int head) {
    Neck neck{character.rig.neck, {}};
    std::erase_if(neck.joints, [&](int joint) { return !is_ancestor(character.skeleton, joint, head); });
    for (const Side& side : character.rig.sides) {
        const int arm = side.shoulder != kNoJoint ? side.shoulder : side.upper_arm;
        if (!neck.joints.empty() && is_ancestor(character.skeleton, neck.joints[0], arm)) neck.arms.push_back(arm);
    }
    return neck;
}

/// Calls `turn()`, and puts the neck's arms back.
template <class Turn>
void keeping_arms(PoseEditor& pose, const Neck& neck, Turn turn) {
    std::array<Affine, 2> arms;
    for (std::size_t a = 0; a < neck.arms.size(); ++a) arms.at(a) = pose.world(neck.arms[a]);
    turn();
    for (std::size_t a = 0; a < neck.arms.size(); ++a) pose.restore(neck.arms[a], arms.at(a));
}

/// The head's range, and what its neck adds to it.
struct HeadRange {
    Neck neck;
    std::vector<Vertebra> column;  ///< The neck, then the head.
    int base = kNoJoint;           ///< That the neck stands on.
    Quat ahead = kNoRotation;      ///< The face's axes in that joint's, in the reference pose.
    std::vector<double> most;      ///< For each of the column, on each frame.
    std::vector<Quat> chests;      ///< Those axes in the world, on each frame.
    std::vector<Quat> animated;    ///< The head's turn from them.
};

HeadRange read_head_range(const Character& character, const Clip& clip, Run frames, int head) {
    HeadRange range{neck_of(character, head)};
    if (!range_of(character, head)) return range;
    std::vector<int> joints = range.neck.joints;
    joints.push_back(head);
    range.column = vertebrae_of(character, joints);
    range.base = character.skeleton[joints[0]].parent;
    range.ahead = face_axes(character, range.base);
    const Quat to_face = face_axes(character, head);
    Pose pose(character.skeleton, clip);
    std::vector<double> most;
    for_each_pose(character.skeleton, clip, frames, [&](const PoseBlock& block, int lane, int frame) {
        pose.seek(frame);
        read_ranges(pose, range.column, most);
        range.most.insert(range.most.end(), most.begin(), most.end());
        range.chests.push_back(block[range.base].rotation(lane) * range.ahead);
        range.animated.push_back(glm::conjugate(range.chests.back()) * block[head].rotation(lane) * to_face);
    });
    return range;
}

/// Shares part of the turn from the carried gaze to `gazes` among the neck's joints.
void turn_neck(const Character& character, const TargetPath& path, const std::vector<Vec3>& gazes,
               const std::vector<double>& shares, const Neck& neck, int head, Clip& clip) {
    if (neck.joints.empty()) return;
    const std::vector<Quat> carried = face_track(character, clip, path, head);
    const std::vector<Vec2> angles =
        limited_angles(gazes, carried, {{-kGazeReach, kGazeReach}, {-kPi / 2, kPi / 2}}, 0, path);
    PoseEditor pose(character.skeleton, clip);
    for (int i = 0; i < path.frames.length(); ++i) {
        pose.seek(path.frames.first + i);
        if (shares[i] == 0) continue;
        const Quat axes = path.facings[i] * carried[i];
        const Quat turn = axes * look_rotation(angles[i].x, angles[i].y) * glm::conjugate(axes);
        keeping_arms(pose, neck, [&] {
            for (const int joint : neck.joints)
                pose.turn(joint, blend(kNoRotation, turn, shares[i] / static_cast<double>(neck.joints.size())));
        });
    }
}

/// A gaze that would go behind the shoulders stops at their line, and later swings across. Returns where it does.
std::vector<bool> stop_at_reach(const HeadRange& range, const TargetPath& path, std::vector<Vec3>& gazes) {
    std::vector<bool> stopped(gazes.size(), false);
    std::vector<Quat> chests;
    double reach = kGazeReach;
    bool is_beyond = false;
    for (std::size_t i = 0; i < range.chests.size(); ++i) {
        chests.push_back(glm::conjugate(path.facings[i]) * range.chests[i]);
        is_beyond = is_beyond || glm::dot(gazes[i], forward_of(chests.back())) < 0;
        if (forward_of(range.animated[i]).z < 0)
            reach = std::max(reach, std::abs(heading_of(forward_of(range.animated[i]))));
    }
    if (!is_beyond) return stopped;
    const std::vector<Vec2> free = limited_angles(gazes, chests, {{-kPi, kPi}, {-kPi / 2, kPi / 2}}, 0, path);
    const std::vector<Vec2> held = limited_angles(gazes, chests, {{-reach, reach}, {-kPi / 2, kPi / 2}}, 0, path);
    for (std::size_t i = 0; i < gazes.size(); ++i) {
        stopped[i] = std::abs(wrap_angle(held[i].x - free[i].x)) > 1e-9;
        if (stopped[i]) gazes[i] = chests[i] * look_rotation(held[i].x, held[i].y) * kForward;
    }
    return stopped;
}

/// Looking up and back, a level face would be upside down on its shoulders. Its roll stops, and later swings across.
/// `faces` are its axes in the world.
void stop_roll_at_reach(const HeadRange& range, const TargetPath& path, std::vector<Quat>& faces) {
    std::vector<double> twists;
    double reach = kHeadReach;
    bool is_beyond = false;
    const JointRange face{kNoJoint, kNoRotation, kForward};
    for (std::size_t i = 0; i < range.chests.size(); ++i) {
        twists.push_back(swing_twist(face, glm::conjugate(range.chests[i]) * faces[i]).twist);
        is_beyond = is_beyond || std::abs(twists.back()) > kHeadReach;
    }
    if (!is_beyond) return;
    for (const Quat& animated : range.animated) reach = std::max(reach, std::abs(swing_twist(face, animated).twist));
    const std::vector<double> held = clamp_yaws(twists, path.times, {-reach, reach}, 0, path.loops);
    for (std::size_t i = 0; i < faces.size(); ++i)
        faces[i] = faces[i] * rotation_about(kForward, wrap_angle(held[i] - twists[i]));
}

/// The nearest rotation in the world that the head has the reach for, on frame `i` of the range.
Quat reachable(const HeadRange& range, int i, const Quat& wanted, const Quat& to_face) {
    const Quat turn = glm::conjugate(range.chests[i]) * wanted * to_face;
    return range.chests[i] * within_reach(turn, static_cast<int>(range.column.size()), range.animated[i]) *
           glm::conjugate(to_face);
}

/// On frame `i` of the range: the neck takes what the head has turned too far, and past their reach the gaze stops.
/// The neck moves the head, which is turned by as much as that changes its line to `target`.
void keep_head_in_range(PoseEditor& pose, const HeadRange& range, int i, const Quat& to_face,
                        const std::optional<Vec3>& target) {
    constexpr int kPasses = 4;
    const std::span<const double> most(range.most.data() + i * range.column.size(), range.column.size());
    if (is_well_within(pose, range.column)) return;
    const int head = range.column.back().joint;
    const Quat aimed = pose.rotation(head);
    const Vec3 from = pose.position(head);
    for (int pass = 0; pass < kPasses; ++pass) {
        const Vec3 now = pose.position(head);
        const Quat wanted = target ? shortest_arc(*target - from, *target - now) * aimed : aimed;
        pose.orient(head, reachable(range, i, wanted, to_face));
        keeping_arms(pose, range.neck, [&] { share_excess(pose, range.column, most); });
        if (!target || pose.position(head) == now) break;
    }
}

/// The eyes come back to centre for a target behind the head, where their side would flip.
double eye_turn(double off_centre) {
    return soft_limit(off_centre, 0.8 * kEyeRange, kEyeRange) * smooth_step((kPi - off_centre) / (kPi / 4));
}

void turn_eyes(PoseEditor& pose, const Character& character, const Quat& head_axes, const Vec3& target, double weight) {
    for (const Side& side : character.rig.sides) {
        if (side.eye == kNoJoint) continue;
        const Vec3 seen = glm::conjugate(head_axes) * (target - pose.position(side.eye));
        const double off_centre = angle_between(kForward, seen);
        const double turn = eye_turn(off_centre);
        const Quat look =
            head_axes * blend(kNoRotation, shortest_arc(kForward, seen), off_centre > 0 ? turn / off_centre : 0);
        pose.orient(side.eye,
                    blend(pose.rotation(side.eye), look * glm::conjugate(face_axes(character, side.eye)), weight));
    }
}

}  // namespace

Quat face_axes(const Character& character, int joint) {
    const Quat facing = yaw_rotation(heading_of(character.forward));
    return joint == kNoJoint ? facing : glm::conjugate(orientation(character.rest[joint].basis)) * facing;
}

double miss_of_eyes(double face_miss) {
    return face_miss - eye_turn(face_miss);
}

void aim_head(const Aim& settings, const Character& character, const TargetPath& path, HeadStart start, Clip& clip) {
    const int count = path.frames.length();
    const int head = start.head;
    const Quat to_face = face_axes(character, head);
    for (int i = 0; i < count; ++i) start.animated[i] = glm::conjugate(path.facings[i]) * start.animated[i] * to_face;
    const std::vector<double> rolls = steady_rolls(start.animated, path.times, path.loops);
    const HeadRange range = read_head_range(character, clip, path.frames, head);
    std::vector<HeadPose> poses = read_head(character.skeleton, clip, path.frames, head);
    if (settings.head.neck_share > 0) {
        std::vector<double> shares = start.weights;
        for (double& share : shares) share *= settings.head.neck_share * settings.head.weight;
        turn_neck(character, path, find_offsets(character, path, poses), shares, range.neck, head, clip);
        poses = read_head(character.skeleton, clip, path.frames, head);
    }
    std::vector<Vec3> gazes = find_gazes(find_offsets(character, path, poses), rolls, settings.eye_offset, path);
    if (settings.head.limits) {
        const std::vector<Quat> chest = face_track(character, clip, path, start.chest);
        const std::vector<Vec2> angles =
            limited_angles(gazes, chest, *settings.head.limits, settings.head.soft_edge, path);
        for (int i = 0; i < count; ++i) gazes[i] = chest[i] * look_rotation(angles[i].x, angles[i].y) * kForward;
    }
    const std::vector<bool> stopped = stop_at_reach(range, path, gazes);
    if (settings.head.max_speed) limit_speed(gazes, path, *settings.head.max_speed);
    const std::vector<double> headings = steady_headings(gazes, path.times, path.loops);

    std::vector<double> weights = start.weights;
    for (double& weight : weights) weight *= settings.head.weight;
    std::vector<Quat> faces;
    faces.reserve(count);
    for (int i = 0; i < count; ++i)
        faces.push_back(path.facings[i] * level_axes(gazes[i], headings[i]) * rotation_about(kForward, rolls[i]));
    stop_roll_at_reach(range, path, faces);
    const auto aimed = [&](int i) { return faces[i] * glm::conjugate(to_face); };
    std::vector<Quat> turns;  // Needed only for a part of the weight.
    if (std::any_of(weights.begin(), weights.end(), [](double weight) { return weight < 1; })) {
        for (int i = 0; i < count; ++i) {
            const Quat reached = range.column.empty() ? aimed(i) : reachable(range, i, aimed(i), to_face);
            turns.push_back(reached * glm::conjugate(poses[i].rotation));
        }
        turns = partial_turns(turns, weights, path.facings, path.times, path.loops);
    }

    PoseEditor pose(character.skeleton, clip);
    for (int i = 0; i < count; ++i) {
        const HeadPose& carried = poses[i];
        pose.seek(path.frames.first + i);
        if (turns.empty() || turns[i] != kNoRotation) {
            const Quat rotation = turns.empty() ? aimed(i) : turns[i] * carried.rotation;
            if (carried.is_even) {
                pose.set_local_rotation(head, glm::conjugate(carried.parent) * rotation);
            } else {
                pose.orient(head, rotation);
            }
            const bool is_exact = turns.empty() && !stopped[i] && !settings.head.limits && !settings.head.max_speed;
            keep_head_in_range(pose, range, i, to_face, is_exact ? std::optional(path.points[i]) : std::nullopt);
        }
        if (settings.head.eyes && start.weights[i] > 0)
            turn_eyes(pose, character, pose.rotation(head) * to_face, path.points[i], start.weights[i]);
    }
}

}  // namespace rigbake
