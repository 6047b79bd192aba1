#include "rigbake/layers/aim/aim.hpp"

#include "rigbake/analyse/body_reading.hpp"
#include "rigbake/body/legless.hpp"
#include "rigbake/body/ranges.hpp"
#include "rigbake/body/shape/shape.hpp"
#include "rigbake/layers/aim/aim_angles.hpp"
#include "rigbake/layers/aim/aim_clear.hpp"
#include "rigbake/layers/aim/aim_end.hpp"
#include "rigbake/layers/aim/aim_head.hpp"
#include "rigbake/layers/aim/aim_poses.hpp"
#include "rigbake/layers/aim/aim_range.hpp"

namespace rigbake {
namespace {

// Between these elevations a heading is read less from a direction, and more from its level axis.
constexpr double kSteep = 55 * kDegree;
constexpr double kSteepest = 70 * kDegree;

struct SprungJoint {
    int joint = kNoJoint;
    Vec2 share{0};  ///< Of the yaw and of the pitch.
    Spring spring;
};

/// The layer's joints on one character.
struct Body {
    std::vector<SprungJoint> spine;  ///< From the bottom up.
    std::vector<int> held;           ///< Parents first.
    int head = kNoJoint;
    PoseSet poses;
    int aims = kNoJoint;  ///< With poses, the joint that has to reach the angles.
    Vec3 end_axis = kForward;
};

bool is_four_legged(const Character& character) {
    return legs_of(character).size() == 4;
}

std::vector<SprungJoint> resolve_spine(const Aim& settings, const Character& character, const std::vector<int>& held) {
    std::vector<std::pair<int, SpineJoint>> joints;
    for (const SpineJoint& given : settings.spine.value_or(std::vector<SpineJoint>())) {
        const int joint = resolve_joint(character, given.joint);
        if (std::any_of(joints.begin(), joints.end(), [&](const auto& known) { return known.first == joint; })) {
            throw UsageError(fmt::format("{}: \"{}\" is already in the spine; list each joint once", given.joint.place,
                                         given.joint.name));
        }
        joints.emplace_back(joint, given);
    }
    for (const int joint : settings.spine ? std::vector<int>() : usual_spine(character)) {
        if (std::none_of(held.begin(), held.end(),
                         [&](int kept) { return is_ancestor(character.skeleton, joint, kept); }))
            joints.emplace_back(joint, SpineJoint());
    }
    std::sort(joints.begin(), joints.end(), [](const auto& a, const auto& b) { return a.first < b.first; });

    // Higher joints turn more, and sooner: the top one twice as far as the bottom one.
    std::vector<SprungJoint> spine;
    const auto count = static_cast<double>(joints.size());
    Vec2 total(0);
    for (const auto& [joint, given] : joints) {
        const double height = count > 1 ? static_cast<double>(spine.size()) / (count - 1) : 0.5;
        const double usual = (1 + height) / (1.5 * count);
        spine.push_back({joint,
                         {given.yaw_weight.value_or(usual), given.pitch_weight.value_or(usual)},
                         {given.frequency_hz.value_or(blend(1.6, 2.4, height)), given.damping.value_or(0.85)}});
        total += spine.back().share;
    }
    for (SprungJoint& vertebra : spine) vertebra.share /= glm::max(total, Vec2(1e-300));
    return spine;
}

Body resolve_body(const Aim& settings, const std::string& place, LayerContext& context, const Clip& clip) {
    const Character& character = context.character;
    Body body;
    for (const JointRef& joint : settings.hold.value_or(std::vector<JointRef>()))
        body.held.push_back(resolve_joint(character, joint));
    for (const Side& side : character.rig.sides) {
        if (settings.hold) break;
        if (side.has_leg()) body.held.insert(body.held.end(), {side.upper_leg, side.foot});
        if (is_four_legged(character))
            body.held.insert(body.held.end(), {side.shoulder != kNoJoint ? side.shoulder : side.upper_arm, side.hand});
    }
    std::sort(body.held.begin(), body.held.end());
    body.spine = resolve_spine(settings, character, body.held);
    if (!settings.head.joint && !settings.end) require_roles(character, {"head"}, place);
    if (!settings.spine && !character.rig.has_legs() && !is_legless(character)) {
        throw UsageError(fmt::format(
            "{}: {} is no humanoid, so which joints turn has to be said; list them as \"spine\": [\"JOINT\", ...]",
            place, character.file));
    }
    if (settings.head.eyes) require_roles(character, {"left_eye", "right_eye"}, place + "/head/eyes");
    body.head = settings.head.joint ? resolve_joint(character, *settings.head.joint) : character.rig.head;
    if (settings.end) static_cast<void>(resolve_joint(character, settings.end->joint));
    std::vector<int> tops{body.head};
    for (const SprungJoint& vertebra : body.spine) tops.push_back(vertebra.joint);
    body.poses = load_poses(settings.poses, context, clip, tops, body.held);
    if (!body.spine.empty()) body.aims = body.spine.back().joint;
    if (settings.poses_may_aim_by_hand && !body.spine.empty() && !body.poses.joints.empty())
        body.aims = find_aiming_joint(character, clip, body.poses, body.aims);
    return body;
}

/// For each spine joint, how far it has turned at each sample, together with those below it.
std::vector<std::vector<Vec2>> follow_angles(const Aim& settings, const Body& body, const TargetPath& path) {
    const std::vector<double> yaws = clamp_yaws(path.yaws, path.sample_times, settings.limits.yaw, 0, path.loops);
    std::vector<double> pitches = path.pitches;
    for (double& pitch : pitches) pitch = std::clamp(pitch, settings.limits.pitch.low, settings.limits.pitch.high);
    const SpringStart start = path.loops ? SpringStart::periodic : SpringStart::settled;
    std::vector<std::vector<Vec2>> turned;
    for (const SprungJoint& vertebra : body.spine) {
        const std::vector<double> yaw = follow(vertebra.spring, path.sample_times, yaws, start);
        const std::vector<double> pitch = follow(vertebra.spring, path.sample_times, pitches, start);
        std::vector<Vec2> sums = turned.empty() ? std::vector(yaw.size(), Vec2(0)) : turned.back();
        for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += Vec2(yaw[i], pitch[i]) * vertebra.share;
        turned.push_back(std::move(sums));
    }
    return turned;
}

/// A yaw and a pitch in the character's own axes, as a turn in the world.
Quat look_in_world(const Quat& facing, const Vec2& angles) {
    // The facing is about +Y, so it only turns the level part of the axis.
    const Vec2 double_angle(facing.w * facing.w - facing.y * facing.y, 2 * facing.w * facing.y);
    const Quat own = look_rotation(angles.x, angles.y);
    return {own.w, own.x * double_angle.x + own.z * double_angle.y, own.y,
            own.z * double_angle.x - own.x * double_angle.y};
}

void turn_spine(BlockEditor& block, const Body& body, const std::vector<std::vector<Vec2>>& turned,
                const TargetPath& path, const Lanes<double>& weights) {
    std::vector<RotationBlock> goals(body.spine.size());
    for (std::size_t j = 0; j < goals.size(); ++j) {
        const RotationBlock& animated = block[body.spine[j].joint].rotations;
        for (int lane = 0, i = block.first() - path.frames.first; lane < block.count(); ++lane, ++i) {
            goals[j].set(
                lane, look_in_world(path.facings[i], turned[j][path.samples[i]] * weights[lane]) * animated.at(lane));
        }
    }
    for (std::size_t j = 0; j < goals.size(); ++j) block.orient(body.spine[j].joint, goals[j]);
}

/// The same on one frame, for a layer with poses.
void pose_spine(PoseEditor& pose, const Body& body, const std::vector<std::vector<Vec2>>& turned, int sample,
                const Quat& facing, double weight) {
    const auto in_world = [&](const Vec2& angles) { return look_in_world(facing, angles); };
    // The poses go first. What is still lacking of the whole turn is then shared out like the turn itself.
    const Vec2 whole = turned.back()[sample] * weight;
    const Quat unposed = pose.rotation(body.aims);
    add_poses(pose, body.poses, turned.back()[sample], weight);
    const Quat posed = glm::conjugate(facing) * pose.rotation(body.aims) * glm::conjugate(unposed) * facing;
    const Vec3 achieved = posed * kForward;
    // Near straight up or down a direction has no steady heading, but the axis that it pitched about has.
    const double steep = smooth_step((std::abs(elevation_of(achieved)) - kSteep) / (kSteepest - kSteep));
    const double heading =
        heading_of(achieved) + wrap_angle(turned_heading(posed, kForward) - heading_of(achieved)) * steep;
    const Vec3 in_plane = yaw_rotation(-heading) * achieved;
    const Vec2 done(whole.x + wrap_angle(heading - whole.x), arc_tangent(in_plane.y, in_plane.z));
    const Quat aside = shortest_arc(facing * achieved, in_world(done) * facing * kForward);
    std::vector<Quat> rotations(body.spine.size());
    for (std::size_t j = 0; j < rotations.size(); ++j) rotations[j] = pose.rotation(body.spine[j].joint);
    Vec2 share(0);
    for (std::size_t j = 0; j < rotations.size(); ++j) {
        share += body.spine[j].share;
        pose.orient(body.spine[j].joint, in_world(done + (whole - done) * share) * glm::conjugate(in_world(done)) *
                                             blend(kNoRotation, aside, share.x) * rotations[j]);
    }
}

/// The held joints that the spine would carry along, less those that hang from another.
std::vector<int> joints_to_restore(const Skeleton& skeleton, const Body& body) {
    std::vector<int> joints = body.held;
    std::erase_if(joints, [&](int joint) {
        const auto carries = [&](const SprungJoint& vertebra) { return is_ancestor(skeleton, vertebra.joint, joint); };
        const auto is_above = [&](int other) { return is_ancestor(skeleton, other, joint); };
        return std::any_of(body.held.begin(), body.held.end(), is_above) ||
               std::none_of(body.spine.begin(), body.spine.end(), carries);
    });
    return joints;
}

/// The spine's joints that have a range: not those of a creature whose roles are unknown.
std::vector<Vertebra> spine_column(const Character& character, const Body& body) {
    std::vector<int> joints;
    for (const SprungJoint& own : body.spine) {
        if (range_of(character, own.joint)) joints.push_back(own.joint);
    }
    return vertebrae_of(character, joints);
}

/// Returns what the head starts from. `stopped` gets how far the spine's range kept its top from its turn.
HeadStart aim_spine(const Aim& settings, const Body& body, const Character& character, const TargetPath& path,
                    Clip& clip, AimMiss& stopped) {
    const Run frames = path.frames;
    const std::vector<std::vector<Vec2>> turned = follow_angles(settings, body, path);
    const std::vector<int> restored = joints_to_restore(character.skeleton, body);
    const std::vector<Vertebra> column = spine_column(character, body);
    HeadStart start{body.head};
    Lanes<std::vector<Affine>> held;
    Lanes<std::vector<double>> most;
    BlockEditor block(character.skeleton, clip);
    PoseEditor pose(character.skeleton, clip);
    for (int first = frames.first; first <= frames.last; first += kBlockFrames) {
        const int count = block.load(first, frames.last - first + 1);
        Lanes<double> weights{};
        for (int lane = 0; lane < count; ++lane) {
            weights[lane] = value_at(settings.weight, path.times[first + lane - frames.first]);
            start.weights.push_back(weights[lane] * settings.exactness);
            start.animated.push_back(renormalised(block[body.head].rotation(lane)));
            held[lane].clear();
            for (const int joint : restored) held[lane].push_back(block.world(joint, lane));
            pose.seek(first + lane);
            read_ranges(pose, column, most[lane]);
        }
        if (body.poses.joints.empty()) turn_spine(block, body, turned, path, weights);
        for (int lane = 0, i = first - frames.first; lane < count && !body.spine.empty(); ++lane, ++i) {
            if (!(weights[lane] > 0)) continue;
            pose.seek(first + lane);
            if (!body.poses.joints.empty())
                pose_spine(pose, body, turned, path.samples[i], path.facings[i], weights[lane]);
            if (is_beyond_range(pose, column, most[lane])) {
                const Quat wanted = pose.rotation(stopped.joint);
                share_excess(pose, column, most[lane]);
                stopped.add(angle_between(wanted, pose.rotation(stopped.joint)), path.times[i]);
            }
            for (std::size_t h = 0; h < restored.size(); ++h) pose.restore(restored[h], held[lane][h]);
        }
    }
    return start;
}

AimResult aim_frames(const Aim& settings, const Body& body, LayerContext& context, BakedClip& baked,
                     const std::vector<Stance>& stances, Run frames) {
    const Character& character = context.character;
    Clip& clip = baked.clip;
    const int end = settings.end ? resolve_joint(character, settings.end->joint) : kNoJoint;
    const TargetPath path =
        trace_target(settings, context, baked, stances, frames, body.head == kNoJoint ? end : body.head);
    Aimed aimed{body.head, end, settings.end && settings.end->grip ? gripping_side(character, end) : kNoSide,
                !settings.hold && !body.spine.empty() && !is_four_legged(character), sample_frames(clip, frames)};
    if (shape_of(character).from_skin) aimed.before = at_samples(clip, aimed.samples);

    AimMiss stopped{body.spine.empty() ? kNoJoint : body.spine.back().joint};
    HeadStart start = aim_spine(settings, body, character, path, clip, stopped);
    std::vector<double> weights = start.weights;
    if (settings.end) aim_end(*settings.end, body.end_axis, character, path, weights, clip);
    if (body.head != kNoJoint) {
        start.chest = body.spine.empty() ? character.skeleton[body.head].parent : body.spine.back().joint;
        aim_head(settings, character, path, std::move(start), clip);
    }
    keep_clear(std::move(aimed), path, context, baked);

    AimResult result;
    result.targets.assign(path.points.begin(), path.points.end());
    result.spine_short = stopped.angle;
    if (settings.end) {
        report_aim_miss(miss_of_sight({end, glm::conjugate(orientation(character.rest[end].basis)) *
                                                (character.rest[end].basis * body.end_axis)},
                                      character.skeleton, clip, path, weights),
                        Aim::kType, "the target is too near, or too far round, for it to point there; move the target",
                        context, baked);
    }
    if (body.head != kNoJoint) {
        for (double& weight : weights) weight *= settings.head.weight;
        const Quat face = face_axes(character, body.head);
        AimMiss miss = miss_of_sight({body.head, face * kForward, face * settings.eye_offset}, character.skeleton, clip,
                                     path, weights);
        result.worst_miss = miss.angle;
        if (settings.head.eyes) miss.angle = miss_of_eyes(miss.angle);
        report_aim_miss(miss, Aim::kType,
                        "the head cannot turn that far or that fast; move the target, or widen the \"limits\"", context,
                        baked);
    }
    if (settings.target.point || settings.target.node) {
        result.first_target = path.points.front();
        result.last_target = path.points.back();
    }
    return result;
}

}  // namespace

const std::vector<int>& usual_spine(const Character& character) {
    return is_four_legged(character) ? character.rig.neck : character.rig.spine;
}

void check_layer(const Aim& settings, const std::string& place, LayerContext& context) {
    const Character& character = context.character;
    static_cast<void>(resolve_body(settings, place, context, make_clip("", 0, 1, character.skeleton.size())));
    check_target(settings.target, context);
    if (!character.rest_is_neutral) {
        context.notes.warn(
            "its nodes hold a frame of motion, not a neutral pose, so the face is taken to look ahead in that frame; "
            "name the character's file as source.rest_pose");
    }
}

void apply_layer(const Aim& settings, LayerContext& context, BakedClip& baked) {
    Body body = resolve_body(settings, "", context, baked.clip);
    const std::vector<Stance> stances = read_stances(context.character, baked.clip, baked.timeline, settings.forward);
    if (settings.end) body.end_axis = find_end_axis(*settings.end, context.character, baked, stances);
    // A calibration frame aims too, but by itself, so that the springs do not start from it.
    if (baked.timeline.first > 0) aim_frames(settings, body, context, baked, stances, {0, baked.timeline.first - 1});
    baked.aim = aim_frames(settings, body, context, baked, stances, {baked.timeline.first, baked.clip.frames - 1});
}

}  // namespace rigbake
