#include "rigbake/layers/aim/aim_target.hpp"

#include <span>
#include "rigbake/anim/poses.hpp"
#include "rigbake/layers/aim/aim_angles.hpp"

namespace rigbake {
namespace {

constexpr double kFarLegs = 1e7;
constexpr double kHeadRadiusLegs = 0.1;

template <class T>
void add_key_times(const Keyed<T>& keyed, std::vector<double>& times) {
    if (keyed.keys.size() < 2) return;
    for (const auto& key : keyed.keys) {
        times.push_back(key.time);
        if (keyed.interpolation == Interpolation::step) times.push_back(key.time - 3 * kKeyTimeTolerance);
    }
}

void choose_sample_times(const AimTarget& target, const Clip& clip, TargetPath& path) {
    std::vector<double> extra;
    if (target.point) add_key_times(*target.point, extra);
    add_key_times(target.yaw, extra);
    add_key_times(target.pitch, extra);
    std::sort(extra.begin(), extra.end());
    path.samples.reserve(path.frames.length());
    path.times.reserve(path.frames.length());
    path.sample_times.reserve(path.frames.length() + extra.size());
    auto next = extra.begin();
    for (int f = path.frames.first; f <= path.frames.last; ++f) {
        const double time = clip.time(f);
        for (; next != extra.end() && *next < time - kKeyTimeTolerance; ++next) {
            if (!path.sample_times.empty() && *next > path.sample_times.back() + kKeyTimeTolerance)
                path.sample_times.push_back(*next);
        }
        path.samples.push_back(static_cast<int>(path.sample_times.size()));
        path.sample_times.push_back(time);
        path.times.push_back(time);
    }
}

bool names_other_clip(const AimTarget& target) {
    return target.node_clip.file || !target.node_clip.name.empty();
}

/// The node's world position on each of the run's frames. Another clip holds its last pose once it ends.
std::vector<Vec3> node_path(const AimTarget& target, const JointRef& node, LayerContext& context, const Clip& clip,
                            Run frames) {
    const ResolvedClip source = names_other_clip(target)
                                    ? resolve_clip(target.node_clip, context)
                                    : ResolvedClip{context.character.skeleton, clip, context.character.file};
    const int joint = resolve_node_in(target.node_clip, node, context).joint;
    std::vector<Vec3> points;
    for (int f = frames.first; f <= frames.last; ++f) {
        Vec3 point(0);
        for (int j = joint; j != kNoJoint; j = source.skeleton[j].parent)
            point = to_affine(local_at_time(source.skeleton, source.clip, j, clip.time(f))) * point;
        points.push_back(point);
    }
    return points;
}

}  // namespace

AimMiss miss_of_sight(const Sight& sight, const Skeleton& skeleton, const Clip& clip, const TargetPath& path,
                      const std::vector<double>& weights) {
    AimMiss miss{sight.joint};
    for_each_pose(skeleton, clip, path.frames, [&](const PoseBlock& block, int lane, int frame) {
        const int i = frame - path.frames.first;
        if (weights[i] < 1) return;
        const JointBlock& own = block[sight.joint];
        const Vec3 seen =
            glm::conjugate(renormalised(own.rotation(lane))) * (path.points[i] - own.position(lane)) - sight.origin;
        miss.add(angle_between(sight.direction, seen), path.times[i]);
    });
    return miss;
}

void report_aim_miss(const AimMiss& miss, const char* layer, std::string_view mend, LayerContext& context,
                     BakedClip& baked) {
    constexpr double kVisible = 1 * kDegree;
    if (miss.angle <= kVisible) return;
    report_miss(
        {layer, joint_label(context.character.skeleton, miss.joint), miss.angle / kDegree, "degrees", miss.time}, mend,
        context, baked);
}

void check_target(const AimTarget& target, LayerContext& context) {
    if (!target.node) return;
    const Clip still = make_clip("", 0, 1, context.character.skeleton.size());
    static_cast<void>(node_path(target, *target.node, context, still, {0, 0}));
}

TargetPath trace_target(const Aim& settings, LayerContext& context, const BakedClip& baked,
                        const std::vector<Stance>& stances, Run frames, int eye) {
    const Character& character = context.character;
    const AimTarget& target = settings.target;
    const Clip& clip = baked.clip;
    const bool by_angles = !target.point && !target.node;
    TargetPath path;
    path.frames = frames;
    const std::span<const Stance> own(&stances[frames.first], frames.length());
    path.facings.reserve(own.size());
    for (std::size_t i = 0; i < own.size(); ++i) {
        const bool same = i > 0 && own[i].heading == own[i - 1].heading;
        path.facings.push_back(same ? path.facings.back() : yaw_rotation(own[i].heading));
    }
    choose_sample_times(target, clip, path);
    const std::vector<Vec3> node =
        target.node ? node_path(target, *target.node, context, clip, frames) : std::vector<Vec3>();
    std::vector<Vec3> eyes(own.size());
    for_each_pose(character.skeleton, clip, frames,
                  [&](const PoseBlock& block, int lane, int f) { eyes[f - frames.first] = block[eye].position(lane); });

    // In the character's own axes: from its eye to the target, and from its root to its eye.
    std::vector<Vec3> offsets;
    std::vector<Vec3> eye_from_root;
    for (auto* list : {&offsets, &eye_from_root, &path.points}) list->reserve(path.sample_times.size());
    for (std::size_t sample = 0, a = 0; sample < path.sample_times.size(); ++sample) {
        const double time = path.sample_times[sample];
        if (a + 1 < own.size() && path.times[a + 1] <= time) ++a;
        const std::size_t b = std::min(a + 1, own.size() - 1);
        const double share = time > path.times[a] ? (time - path.times[a]) / (path.times[b] - path.times[a]) : 0;
        const Stance stance{blend(own[a].origin, own[b].origin, share), blend(own[a].heading, own[b].heading, share)};
        const Vec3 eye_position = blend(eyes[a], eyes[b], share);
        const Quat to_own = share == 0 ? glm::conjugate(path.facings[a]) : yaw_rotation(-stance.heading);
        eye_from_root.push_back(to_own * (eye_position - stance.origin));
        if (target.point) {
            const Stance space = frame_of(target.space, stance, stances[baked.timeline.first]);
            offsets.push_back(
                to_own *
                (space.to_world(value_at(*target.point, time) * unit_of(target.space, character)) - eye_position));
        } else if (target.node) {
            offsets.push_back(to_own * (blend(node[a], node[b], share) - eye_position));
        } else {
            path.yaws.push_back(value_at(target.yaw, time));
            path.pitches.push_back(value_at(target.pitch, time));
            offsets.push_back(look_rotation(path.yaws.back(), path.pitches.back()) * kForward *
                              (kFarLegs * character.leg_length));
        }
    }
    path.loops =
        baked.timeline.cycle && frames.length() > 2 && angle_between(offsets.front(), offsets.back()) < 0.5 * kDegree;
    if (!by_angles) {
        // A step key teleports the target, and does not carry it through what lies between.
        const bool teleports = target.point && target.point->interpolation == Interpolation::step;
        const double radius = std::max(kHeadRadiusLegs * character.leg_length, 1.05 * glm::length(settings.eye_offset));
        const auto is_inside = [&](const Vec3& offset) { return glm::length(offset) < radius; };
        if (!teleports || std::any_of(offsets.begin(), offsets.end(), is_inside))
            bridge_close_passes(offsets, path.sample_times, radius);
        std::vector<Vec3> from_root(offsets.size());
        path.pitches.resize(offsets.size());
        for (std::size_t i = 0; i < offsets.size(); ++i) {
            path.pitches[i] = elevation_of(offsets[i]);
            from_root[i] = flattened(offsets[i] + eye_from_root[i]) + kUp * std::max(std::abs(offsets[i].y), radius);
        }
        path.yaws = steady_headings(from_root, path.sample_times, path.loops);
        // Right above the root, every yaw is as good as another.
        for (std::size_t i = 0; i < offsets.size(); ++i) {
            const double level_distance = glm::length(flattened(from_root[i]));
            if (level_distance < radius) path.yaws[i] = wrap_angle(path.yaws[i]) * smooth_step(level_distance / radius);
        }
    }
    for (int i = 0; i < frames.length(); ++i)
        path.points.push_back(eyes[i] + path.facings[i] * offsets[path.samples[i]]);
    return path;
}

}  // namespace rigbake
