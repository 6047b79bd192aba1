// Directions here are in the character's own axes on each frame, so that a loop that turns still repeats.

#include "rigbake/layers/aim/aim_head.hpp"

#include "rigbake/anim/pose.hpp"
#include "rigbake/layers/aim/aim_angles.hpp"

namespace rigbake {
namespace {

constexpr double kEyeRange = 35 * kDegree;
constexpr double kNeckRange = 90 * kDegree;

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

/// Shares part of the turn from the carried gaze to `gazes` among the neck's joints. Arms that hang from them stay.
void turn_neck(const Character& character, const TargetPath& path, const std::vector<Vec3>& gazes,
               const std::vector<double>& shares, int head, Clip& clip) {
    std::vector<int> neck = character.rig.neck;
    std::erase_if(neck, [&](int joint) { return !is_ancestor(character.skeleton, joint, head); });
    if (neck.empty()) return;
    std::vector<int> arms;
    for (const Side& side : character.rig.sides) {
        const int arm = side.shoulder != kNoJoint ? side.shoulder : side.upper_arm;
        if (is_ancestor(character.skeleton, neck[0], arm)) arms.push_back(arm);
    }
    const std::vector<Quat> carried = face_track(character, clip, path, head);
    const std::vector<Vec2> angles =
        limited_angles(gazes, carried, {{-kNeckRange, kNeckRange}, {-kPi / 2, kPi / 2}}, 0, path);
    PoseEditor pose(character.skeleton, clip);
    for (int i = 0; i < path.frames.length(); ++i) {
        pose.seek(path.frames.first + i);
        std::vector<Affine> arm_poses;
        arm_poses.reserve(arms.size());
        for (const int arm : arms) arm_poses.push_back(pose.world(arm));
        const Quat axes = path.facings[i] * carried[i];
        const Quat turn = axes * look_rotation(angles[i].x, angles[i].y) * glm::conjugate(axes);
        for (const int joint : neck)
            pose.turn(joint, blend(kNoRotation, turn, shares[i] / static_cast<double>(neck.size())));
        for (std::size_t a = 0; a < arms.size() && shares[i] > 0; ++a) pose.restore(arms[a], arm_poses[a]);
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

void reread_head(const Skeleton& skeleton, const Clip& clip, Run frames, HeadStart& start) {
    Pose pose(skeleton, clip);
    for (int i = 0; i < frames.length(); ++i) {
        pose.seek(frames.first + i);
        start.poses[i] = read_head(pose, start.head);
    }
}

double miss_of_eyes(double face_miss) {
    return face_miss - eye_turn(face_miss);
}

AimMiss aim_head(const Aim& settings, const Character& character, const TargetPath& path, HeadStart start, Clip& clip) {
    const int count = path.frames.length();
    const int head = start.head;
    const Quat to_face = face_axes(character, head);
    for (int i = 0; i < count; ++i) start.animated[i] = glm::conjugate(path.facings[i]) * start.animated[i] * to_face;
    const std::vector<double> rolls = steady_rolls(start.animated, path.times, path.loops);
    if (settings.head.neck_share > 0) {
        std::vector<double> shares = start.weights;
        for (double& share : shares) share *= settings.head.neck_share * settings.head.weight;
        turn_neck(character, path, find_offsets(character, path, start.poses), shares, head, clip);
        reread_head(character.skeleton, clip, path.frames, start);
    }
    std::vector<Vec3> gazes = find_gazes(find_offsets(character, path, start.poses), rolls, settings.eye_offset, path);
    if (settings.head.limits) {
        const std::vector<Quat> chest = face_track(character, clip, path, start.chest);
        const std::vector<Vec2> angles =
            limited_angles(gazes, chest, *settings.head.limits, settings.head.soft_edge, path);
        for (int i = 0; i < count; ++i) gazes[i] = chest[i] * look_rotation(angles[i].x, angles[i].y) * kForward;
    }
    if (settings.head.max_speed) limit_speed(gazes, path, *settings.head.max_speed);
    const std::vector<double> headings = steady_headings(gazes, path.times, path.loops);

    std::vector<double> weights = start.weights;
    for (double& weight : weights) weight *= settings.head.weight;
    const auto aimed = [&](int i) {
        return path.facings[i] * level_axes(gazes[i], headings[i]) * rotation_about(kForward, rolls[i]) *
               glm::conjugate(to_face);
    };
    std::vector<Quat> turns;  // Needed only for a part of the weight.
    if (std::any_of(weights.begin(), weights.end(), [](double weight) { return weight < 1; })) {
        for (int i = 0; i < count; ++i) turns.push_back(aimed(i) * glm::conjugate(start.poses[i].rotation));
        turns = partial_turns(turns, weights, path.facings, path.times, path.loops);
    }

    PoseEditor pose(character.skeleton, clip);
    AimMiss miss{head};
    for (int i = 0; i < count; ++i) {
        const HeadPose& carried = start.poses[i];
        const bool moves = turns.empty() || turns[i] != kNoRotation;
        Quat rotation = turns.empty() ? aimed(i) : turns[i] * carried.rotation;
        pose.seek(path.frames.first + i);
        if (moves && carried.is_even) {
            pose.set_local_rotation(head, glm::conjugate(carried.parent) * rotation);
        } else if (moves) {
            pose.orient(head, rotation);
            rotation = pose.rotation(head);
        }
        const Quat axes = rotation * to_face;
        if (settings.head.eyes && start.weights[i] > 0)
            turn_eyes(pose, character, axes, path.points[i], start.weights[i]);
        const Vec3 seen = glm::conjugate(axes) * (path.points[i] - carried.position) - settings.eye_offset;
        if (weights[i] == 1) miss.add(angle_between(kForward, seen), path.times[i]);
    }
    return miss;
}

}  // namespace rigbake
