// Directions here are in the character's own axes on each frame, so that a loop that turns still repeats.

#include "rigbake/layers/aim_head.hpp"

#include "rigbake/anim/pose.hpp"
#include "rigbake/layers/aim_angles.hpp"

namespace rigbake {
namespace {

constexpr double kEyeRange = 35 * kDegree;
constexpr double kNeckRange = 90 * kDegree;

/// Level axes that look along `direction`. `heading` is the direction's own, except near straight up or down.
Quat level_axes(const Vec3& direction, double heading) {
    const Quat near = look_rotation(heading, elevation_of(direction));
    return shortest_arc(near * kForward, direction) * near;
}

/// What is known of the head on each frame before it turns.
struct HeadFrames {
    std::vector<Quat> to_world;  ///< From the character's axes.
    std::vector<Quat> chest;     ///< The shoulders' face axes.
    std::vector<Quat> carried;   ///< The head's face axes, as the spine has left them.
    std::vector<Quat> roll;      ///< The animated head against level axes along its own gaze.
};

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

void limit_speed(std::vector<Vec3>& gazes, const std::vector<Quat>& to_world, const TargetPath& path,
                 double max_speed) {
    Vec3 previous = gazes[0];
    for (int pass = path.loops ? 0 : 1; pass < 2; ++pass) {
        for (std::size_t i = 0; i < gazes.size(); ++i) {
            if (i > 0) previous = glm::conjugate(to_world[i]) * to_world[i - 1] * previous;
            const double most = i > 0 ? max_speed * (path.times[i] - path.times[i - 1]) : 0;
            const double angle = angle_between(previous, gazes[i]);
            previous =
                angle > most ? blend(kNoRotation, shortest_arc(previous, gazes[i]), most / angle) * previous : gazes[i];
            if (pass == 1) gazes[i] = previous;
        }
    }
}

/// Shares part of the turn from the carried gaze to `gazes` among the neck's joints. Arms that hang from them stay.
void turn_neck(const Character& character, const TargetPath& path, const HeadFrames& frames,
               const std::vector<Vec3>& gazes, const std::vector<double>& shares, int head, Clip& clip) {
    std::vector<int> neck = character.rig.neck;
    std::erase_if(neck, [&](int joint) { return !is_ancestor(character.skeleton, joint, head); });
    if (neck.empty()) return;
    std::vector<int> arms;
    for (const Side& side : character.rig.sides) {
        const int arm = side.shoulder != kNoJoint ? side.shoulder : side.upper_arm;
        if (is_ancestor(character.skeleton, neck[0], arm)) arms.push_back(arm);
    }
    const std::vector<Vec2> angles =
        limited_angles(gazes, frames.carried, {{-kNeckRange, kNeckRange}, {-kPi / 2, kPi / 2}}, 0, path);
    PoseEditor pose(character.skeleton, clip);
    for (int i = 0; i < path.frames.length(); ++i) {
        pose.seek(path.frames.first + i);
        std::vector<Affine> arm_poses;
        arm_poses.reserve(arms.size());
        for (const int arm : arms) arm_poses.push_back(pose.world(arm));
        const Quat axes = frames.to_world[i] * frames.carried[i];
        const Quat turn = axes * look_rotation(angles[i].x, angles[i].y) * glm::conjugate(axes);
        for (const int joint : neck)
            pose.turn(joint, blend(kNoRotation, turn, shares[i] / static_cast<double>(neck.size())));
        for (std::size_t a = 0; a < arms.size() && shares[i] > 0; ++a) pose.restore(arms[a], arm_poses[a]);
    }
}

void turn_eyes(PoseEditor& pose, const Character& character, const Quat& head_axes, const Vec3& target, double weight) {
    for (const Side& side : character.rig.sides) {
        if (side.eye == kNoJoint) continue;
        const Vec3 seen = glm::conjugate(head_axes) * (target - pose.position(side.eye));
        const double off_centre = angle_between(kForward, seen);
        // The eyes come back to centre for a target behind the head, where their side would flip.
        const double turn =
            soft_limit(off_centre, 0.8 * kEyeRange, kEyeRange) * smooth_step((kPi - off_centre) / (kPi / 4));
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

double aim_head(const Aim& settings, const Character& character, const TargetPath& path,
                const std::vector<double>& weights, const std::vector<Quat>& animated, int head, int chest,
                Clip& clip) {
    const int count = path.frames.length();
    const Quat to_face = face_axes(character, head);
    const Quat chest_to_face = face_axes(character, chest);
    PoseEditor pose(character.skeleton, clip);
    HeadFrames frames;
    std::vector<Quat> animated_axes;
    std::vector<Vec3> offsets(count);
    const auto find_offsets = [&] {
        for (int i = 0; i < count; ++i) {
            pose.seek(path.frames.first + i);
            offsets[i] = glm::conjugate(frames.to_world[i]) * (path.points[i] - pose.position(head));
        }
        // The spine has moved the head, perhaps onto the target.
        const double radius = 0.03 * character.leg_length;
        const auto is_inside = [&](const Vec3& offset) { return glm::length(offset) < radius; };
        if (std::any_of(offsets.begin(), offsets.end(), is_inside)) bridge_close_passes(offsets, path.times, radius);
    };
    for (int i = 0; i < count; ++i) {
        pose.seek(path.frames.first + i);
        const Quat to_own = glm::conjugate(frames.to_world.emplace_back(yaw_rotation(path.stances[i].heading)));
        frames.chest.push_back(to_own * pose.rotation(chest) * chest_to_face);
        frames.carried.push_back(to_own * pose.rotation(head) * to_face);
        animated_axes.push_back(to_own * animated[i] * to_face);
    }
    for (const double roll : steady_rolls(animated_axes, path.times, path.loops))
        frames.roll.push_back(rotation_about(kForward, roll));
    find_offsets();
    if (settings.head.neck_share > 0) {
        std::vector<double> shares = weights;
        for (double& share : shares) share *= settings.head.neck_share * settings.head.weight;
        turn_neck(character, path, frames, offsets, shares, head, clip);
        find_offsets();
    }

    std::vector<double> headings = steady_headings(offsets, path.times, path.loops);
    std::vector<Vec3> gazes(count);
    // Turning the head moves the eyes. The point of their line of sight that is as far from the joint as the target
    // is has to go there; levelling the head again disturbs that a little, so it is repeated.
    const Vec3 across = reject(settings.eye_offset, kForward);
    for (int i = 0; i < count; ++i) {
        gazes[i] = unit_or(offsets[i], kForward);
        const bool steady = std::abs(wrap_angle(headings[i] - heading_of(gazes[i]))) < 1e-9;
        const Vec3 sighted =
            across + kForward * std::sqrt(std::max(glm::dot(offsets[i], offsets[i]) - glm::dot(across, across), 0.0));
        for (int pass = 0; pass < 60 && across != Vec3(0); ++pass) {
            const Vec3 now =
                level_axes(gazes[i], steady ? heading_of(gazes[i]) : headings[i]) * frames.roll[i] * sighted;
            if (angle_between(now, offsets[i]) < 1e-9) break;
            gazes[i] = shortest_arc(now, offsets[i]) * gazes[i];
        }
    }
    if (settings.head.limits) {
        const std::vector<Vec2> angles =
            limited_angles(gazes, frames.chest, *settings.head.limits, settings.head.soft_edge, path);
        for (int i = 0; i < count; ++i) gazes[i] = frames.chest[i] * look_rotation(angles[i].x, angles[i].y) * kForward;
    }
    if (settings.head.max_speed) limit_speed(gazes, frames.to_world, path, *settings.head.max_speed);
    headings = steady_headings(gazes, path.times, path.loops);

    double worst_miss = 0;
    Quat previous_turn = kNoRotation;
    for (int i = 0; i < count; ++i) {
        pose.seek(path.frames.first + i);
        const double weight = weights[i] * settings.head.weight;
        const Quat carried = pose.rotation(head);
        Quat turn = frames.to_world[i] * level_axes(gazes[i], headings[i]) * frames.roll[i] * glm::conjugate(to_face) *
                    glm::conjugate(carried);
        // While it fades, the turn keeps going the same way round, even past half a turn.
        const bool fading =
            i > 0 && weights[i - 1] * settings.head.weight > 0 && weights[i - 1] * settings.head.weight < 1;
        if (fading ? glm::dot(turn, previous_turn) < 0 : turn.w < 0) turn = -turn;
        if (turn.w < -0.7) turn = -turn;
        previous_turn = turn;
        const Vec3 axis(turn.x, turn.y, turn.z);
        if (weight > 0)
            pose.orient(head, rotation_about(unit_or(axis, kUp), 2 * arc_tangent(glm::length(axis), turn.w) * weight) *
                                  carried);
        const Quat axes = pose.rotation(head) * to_face;
        if (settings.head.eyes && weights[i] > 0) turn_eyes(pose, character, axes, path.points[i], weights[i]);
        if (weight == 1)
            worst_miss = std::max(worst_miss, angle_between(axes * kForward, path.points[i] - pose.position(head) -
                                                                                 axes * settings.eye_offset));
    }
    return worst_miss;
}

}  // namespace rigbake
