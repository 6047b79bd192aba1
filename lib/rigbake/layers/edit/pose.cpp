#include "rigbake/layers/edit/pose.hpp"

#include "rigbake/anim/pose.hpp"
#include "rigbake/layers/edit/joint_mask.hpp"
#include "rigbake/retarget/retarget.hpp"

namespace rigbake {
namespace {

std::vector<bool> posed_joints(const PoseLayer& settings, const Character& character) {
    return joint_mask(
        character, settings.joints.empty() ? std::vector<JointRef>{{"spine", settings.clip.place}} : settings.joints);
}

/// Whether the other skeleton has each posed bone under the same name and at the same offset, so with the same axes.
bool has_same_bones(const Character& character, const std::vector<bool>& mask, const Skeleton& other) {
    constexpr double kSameOffsetLegs = 1e-3;
    const Skeleton& skeleton = character.skeleton;
    for (int j = 0; j < skeleton.size(); ++j) {
        if (!mask[j] || !skeleton[j].is_bone) continue;
        const int namesake = find_joint(other, skeleton[j].name);
        if (namesake == kNoJoint) return false;
        const int parent = skeleton[j].parent;
        if (parent == kNoJoint || j == character.rig.hips || j == character.rig.root) continue;
        const Vec3 gap =
            character.rest[parent].basis * (skeleton[j].rest.translation - other[namesake].rest.translation);
        if (glm::length(gap) > kSameOffsetLegs * character.leg_length) return false;
    }
    return true;
}

/// The tracks of the joints that have a namesake, with the other's node pose where it has none.
Clip by_name(const Skeleton& skeleton, const ResolvedClip& source) {
    Clip clip = make_clip(source.clip.name, source.clip.duration, source.clip.fps, skeleton.size());
    for (int j = 0; j < skeleton.size(); ++j) {
        const int namesake = find_joint(source.skeleton, skeleton[j].name);
        if (namesake == kNoJoint) continue;
        Track& track = clip.tracks[j] = source.clip.tracks[namesake];
        if (track.rotation.values.empty()) track.rotation.values = {Quatf(source.skeleton[namesake].rest.rotation)};
    }
    return clip;
}

/// The clip to lay over, on this character's skeleton.
Clip read_overlay(const PoseLayer& settings, const std::vector<bool>& mask, LayerContext& context) {
    const Character& character = context.character;
    const ResolvedClip source = resolve_clip(settings.clip, context);
    if (!settings.clip.file) return source.clip;
    if (has_same_bones(character, mask, source.skeleton)) return by_name(character.skeleton, source);
    return retarget({}, context.load(*settings.clip.file).character(), source.clip, character);
}

/// Forgets what the posed parts touched, since they have moved.
void drop_posed_contacts(const Character& character, const std::vector<bool>& mask, Contacts& contacts) {
    const std::vector<Chain> legs = legs_of(character);
    if (std::any_of(legs.begin(), legs.end(), [&](const Chain& leg) { return mask[leg.joints.back()]; })) {
        contacts = {};
        return;
    }
    const auto is_posed = [&](const Part& part) {
        if (part.kind == PartKind::head) return character.rig.head != kNoJoint && mask[character.rig.head];
        if (part.kind != PartKind::upper_arm && part.kind != PartKind::forearm && part.kind != PartKind::hand)
            return false;
        const int elbow = character.rig.sides.at(part.side).lower_arm;
        return elbow != kNoJoint && mask[elbow];
    };
    std::erase_if(contacts.list, [&](const Contact& contact) {
        return is_posed(contact.part) || (contact.on && is_posed(*contact.on));
    });
}

/// `base`, with `weight` of the change from `from` to `to`.
Transform with_change(const Transform& base, const Transform& from, const Transform& to, double weight) {
    return {base.translation + (to.translation - from.translation) * weight,
            base.rotation * blend(kNoRotation, glm::conjugate(from.rotation) * to.rotation, weight),
            base.scale + (to.scale - from.scale) * weight};
}

/// Gives the topmost posed joints of `overlay` the local rotations that, under the parents of `baked`, face the way in
/// the character's own axes that they did. It must have a frame for each of that clip's.
void keep_facing(const Character& character, const std::vector<bool>& mask, const BakedClip& baked, Clip& overlay) {
    const Skeleton& skeleton = character.skeleton;
    const std::vector<Stance> from = read_stances(character, overlay, {}, {});
    const std::vector<Stance> to = read_stances(character, baked.clip, baked.timeline, {});
    Pose base(skeleton, baked.clip);
    PoseEditor pose(skeleton, overlay);
    for (int f = 0; f < std::min(overlay.frames, baked.clip.frames); ++f) {
        base.seek(f);
        pose.seek(f);
        for (int j = 0; j < skeleton.size(); ++j) {
            const int parent = skeleton[j].parent;
            if (!mask[j] || (parent != kNoJoint && mask[parent])) continue;
            pose.set_local_rotation(j, glm::conjugate(base.rotation(parent)) *
                                           yaw_rotation(to[f].heading - from[f].heading) * pose.rotation(j));
        }
    }
}

}  // namespace

void check_layer(const PoseLayer& settings, const std::string& place, LayerContext& context) {
    const Character& character = context.character;
    if (settings.joints.empty()) require_roles(character, {"spine"}, place);
    const std::vector<bool> mask = posed_joints(settings, character);
    const ResolvedClip source = resolve_clip(settings.clip, context);
    if (settings.time.value_or(0) > source.clip.duration + 0.5 / source.clip.fps) {
        throw UsageError(fmt::format("{}/time: clip \"{}\" ends at {:.3f} s; give a time up to that", place,
                                     source.clip.name, source.clip.duration));
    }
    if (!settings.clip.file || has_same_bones(character, mask, source.skeleton)) return;
    check_transfer({}, context.load(*settings.clip.file).character(), character);
    context.notes.note("{} has another skeleton, so its pose is retargeted first", source.file);
}

void apply_layer(const PoseLayer& settings, LayerContext& context, BakedClip& baked) {
    const Character& character = context.character;
    const Skeleton& skeleton = character.skeleton;
    Clip& clip = baked.clip;
    const std::vector<bool> mask = posed_joints(settings, character);
    Clip overlay = read_overlay(settings, mask, context);
    tidy_channels(overlay);
    const Timeline timeline = read_timeline(character, overlay);
    const double start = overlay.time(timeline.first);
    const bool held = settings.time || std::none_of(overlay.tracks.begin(), overlay.tracks.end(),
                                                    [](const Track& track) { return track.varies(); });
    const auto own_time = [&](double time) {
        if (held) return settings.time.value_or(0);
        const double played = std::max(time - clip.time(baked.timeline.first), 0.0);
        return start + (timeline.cycle ? std::fmod(played, overlay.duration - start) : played);
    };
    overlay = resample(overlay, clip.fps, clip.duration, own_time);
    if (settings.keeps_facing) keep_facing(character, mask, baked, overlay);
    std::vector<double> weights(clip.frames, 0);
    for (int f = baked.timeline.first; f < clip.frames; ++f) weights[f] = value_at(settings.weight, clip.time(f));
    for (int j = 0; j < skeleton.size(); ++j) {
        if (!mask[j] || (overlay.tracks[j].empty() && clip.tracks[j].empty())) continue;
        const Transform reference = held ? skeleton[j].rest : local_at(skeleton, overlay, j, 0);
        const bool moves = !overlay.tracks[j].translation.values.empty() || !clip.tracks[j].translation.values.empty();
        const bool scales = !overlay.tracks[j].scale.values.empty() || !clip.tracks[j].scale.values.empty();
        for (int f = 0; f < clip.frames; ++f) {
            if (weights[f] == 0) continue;
            const Transform base = local_at(skeleton, clip, j, f);
            const Transform result =
                with_change(base, settings.additive ? reference : base,
                            local_at(skeleton, overlay, j, std::min(f, overlay.frames - 1)), weights[f]);
            set_rotation(skeleton, clip, j, f, result.rotation);
            if (moves) set_translation(skeleton, clip, j, f, result.translation);
            if (scales) set_scale(skeleton, clip, j, f, result.scale);
        }
    }
    if (!settings.additive) drop_posed_contacts(character, mask, clip.contacts);
    const bool looped = baked.timeline.cycle.has_value();
    reread_motion(character, baked);
    if (looped && !baked.timeline.cycle) {
        context.notes.warn("clip \"{}\" looped, and does not with \"{}\" laid over it; put a loop layer after pose",
                           clip.name, overlay.name);
    }
}

}  // namespace rigbake
