#include "rigbake/layers/aim/aim_offsets.hpp"

#include "rigbake/base/text.hpp"
#include "rigbake/layers/aim/aim_target.hpp"
#include "rigbake/layers/edit/growth.hpp"

namespace rigbake {
namespace {

/// One pose held for two frames, since engines refuse a clip with no length.
BakedClip held_pose(const BakedClip& baked, double time) {
    const int frame = std::max(static_cast<int>(std::lround(baked.clip.frame_at(time))), baked.timeline.first);
    Clip clip = slice(baked.clip, frame, 1);
    clip.frames = 2;
    clip.duration = 1 / clip.fps;
    return {.clip = std::move(clip), .layers = baked.layers};
}

Clip difference(const Skeleton& skeleton, const Clip& base, const Clip& aimed) {
    Clip clip = make_clip(aimed.name, aimed.duration, aimed.fps, skeleton.size());
    for (int j = 0; j < skeleton.size(); ++j) {
        const Track& track = aimed.tracks[j];
        const Transform& rest = skeleton[j].rest;
        for (int f = 0; f < clip.frames; ++f) {
            const Transform from = local_at(skeleton, base, j, f);
            const Transform to = local_at(skeleton, aimed, j, f);
            if (!track.rotation.values.empty())
                set_rotation(skeleton, clip, j, f, rest.rotation * glm::conjugate(from.rotation) * to.rotation);
            if (!track.translation.values.empty())
                set_translation(skeleton, clip, j, f, rest.translation + to.translation - from.translation);
        }
    }
    return clip;
}

/// The aim for one pose of the grid.
Aim aim_at(const AimOffsets& settings, double yaw, double pitch) {
    // With an `end`, the arms make up this much of what the spine lacks.
    constexpr double kArmSwing = 45 * kDegree;
    Aim aim = settings.aim;
    aim.target.yaw = Keyed(yaw);
    aim.target.pitch = Keyed(pitch);
    aim.poses_may_aim_by_hand = true;
    // The pose at 0, 0 is the base, which an engine subtracts. By this angle the gaze is exact, wherever the base
    // looks.
    constexpr double kExactFrom = 30 * kDegree;
    aim.exactness = smooth_step(std::hypot(yaw, pitch) / kExactFrom);
    const double by_arms = aim.end && aim.poses.empty() ? kArmSwing : 0;
    const auto widen = [&](Range& range, double angle) {
        const double reach = std::abs(angle) - by_arms;
        range = {std::min(range.low, -reach), std::max(range.high, reach)};
    };
    if (!settings.limits_yaw) widen(aim.limits.yaw, yaw);
    if (!settings.limits_pitch) widen(aim.limits.pitch, pitch);
    return aim;
}

/// How far the spine's limits keep the shoulders from a pose's angles. An `end` makes that up.
AimMiss stopped_by_limits(const Aim& aim, const Character& character) {
    if (aim.end || (aim.spine && aim.spine->empty())) return {};
    const double yaw = value_at(aim.target.yaw, 0);
    const double pitch = value_at(aim.target.pitch, 0);
    const Quat reached = look_rotation(std::clamp(yaw, aim.limits.yaw.low, aim.limits.yaw.high),
                                       std::clamp(pitch, aim.limits.pitch.low, aim.limits.pitch.high));
    const std::vector<int>& usual = usual_spine(character);
    if (!aim.spine && usual.empty()) return {};
    return {aim.spine ? resolve_joint(character, aim.spine->back().joint) : usual.back(),
            angle_between(reached, look_rotation(yaw, pitch))};
}

}  // namespace

void check_layer(const AimOffsets& settings, const std::string& place, LayerContext& context) {
    check_layer(settings.aim, place, context);
}

void apply_layer(const AimOffsets& settings, LayerContext& context, BakedClip& baked) {
    if (!settings.animated && settings.time > baked.clip.duration + 0.5 / baked.clip.fps) {
        context.notes.warn("clip \"{}\" ends before {:g} s; its aim offsets start from its last frame", baked.clip.name,
                           settings.time);
    }
    const BakedClip base = settings.animated ? baked : held_pose(baked, settings.time);
    const auto poses = static_cast<double>(settings.yaws_deg.size() * settings.pitches_deg.size());
    check_growth(AimOffsets::kType, baked.clip, poses * base.clip.frames, context,
                 "use fewer angles, or trim it first");
    for (const double pitch : settings.pitches_deg) {
        for (const double yaw : settings.yaws_deg) {
            const std::string angles = replace_all(replace_all(settings.name, "{yaw}", fmt::format("{:g}", yaw)),
                                                   "{pitch}", fmt::format("{:g}", pitch));
            BakedClip aimed = base;
            aimed.clip.origin = -1;
            aimed.clip.name = replace_all(angles, "{clip}", base.clip.name);
            const Aim aim = aim_at(settings, yaw * kDegree, pitch * kDegree);
            apply_layer(aim, context, aimed);
            AimMiss stopped = stopped_by_limits(aim, context.character);
            report_aim_miss(stopped, AimOffsets::kType, "its \"limits\" stop the spine; widen them, or narrow the grid",
                            context, aimed);
            stopped.angle = stopped.joint != kNoJoint && aimed.aim ? aimed.aim->spine_short : 0;
            report_aim_miss(stopped, AimOffsets::kType, "no spine turns that far; narrow the grid", context, aimed);
            if (settings.additive) {
                BakedClip change{difference(context.character.skeleton, base.clip, aimed.clip)};
                change.misses = std::move(aimed.misses);
                aimed = std::move(change);
            }
            aimed.source_clip = baked.source_clip;
            context.added.push_back(std::move(aimed));
        }
    }
}

}  // namespace rigbake
