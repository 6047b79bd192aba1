#include "rigbake/layers/aim/aim_offsets.hpp"

#include "rigbake/base/text.hpp"

namespace rigbake {
namespace {

void read_angles(const Field& field, double widest_deg, std::vector<double>& out) {
    if (!field.present()) return;
    out.clear();
    for (const Field& item : field.items()) {
        const std::optional<double> angle = item.number({-widest_deg, widest_deg});
        if (angle && std::find(out.begin(), out.end(), *angle) != out.end())
            item.error("this angle is already in the list");
        if (angle) out.push_back(*angle);
    }
    if (field.is_list() && field.items().empty()) field.error("the list is empty; give at least one angle");
}

/// One pose held for two frames, since engines refuse a clip with no length.
BakedClip held_pose(const BakedClip& baked, double time) {
    const int frame = std::max(static_cast<int>(std::lround(baked.clip.frame_at(time))), baked.timeline.first);
    Clip clip = slice(baked.clip, frame, 1);
    clip.frames = 2;
    clip.duration = 1 / clip.fps;
    return {std::move(clip), {}, {}, {}};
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

}  // namespace

void read_settings(const Field& field, AimOffsets& settings) {
    read_angles(field["yaw"], 180, settings.yaws_deg);
    read_angles(field["pitch"], 90, settings.pitches_deg);
    assign(field["time"].number({0, 1e9}), settings.time);
    assign(field["animated"].flag(), settings.animated);
    assign(field["additive"].flag(), settings.additive);
    assign(field["name"].text(), settings.name);
    const auto lacks = [&](const char* part, const std::vector<double>& angles) {
        return angles.size() > 1 && settings.name.find(part) == std::string::npos;
    };
    if (lacks("{yaw}", settings.yaws_deg) || lacks("{pitch}", settings.pitches_deg))
        field["name"].error("the clips would share a name; put {yaw} and {pitch} in it");
    read_aim_body(field, settings.aim);
}

void check_layer(const AimOffsets& settings, const std::string& place, LayerContext& context) {
    check_layer(settings.aim, place, context);
}

void apply_layer(const AimOffsets& settings, LayerContext& context, BakedClip& baked) {
    if (!settings.animated && settings.time > baked.clip.duration + 0.5 / baked.clip.fps) {
        context.notes.warn("clip \"{}\" ends before {:g} s; its aim offsets start from its last frame", baked.clip.name,
                           settings.time);
    }
    const BakedClip base = settings.animated ? baked : held_pose(baked, settings.time);
    Aim aim = settings.aim;
    for (const double pitch : settings.pitches_deg) {
        for (const double yaw : settings.yaws_deg) {
            aim.target.yaw = Keyed(yaw * kDegree);
            aim.target.pitch = Keyed(pitch * kDegree);
            BakedClip aimed = base;
            apply_layer(aim, context, aimed);
            const std::string angles = replace_all(replace_all(settings.name, "{yaw}", fmt::format("{:g}", yaw)),
                                                   "{pitch}", fmt::format("{:g}", pitch));
            aimed.clip.origin = -1;
            aimed.clip.name = replace_all(angles, "{clip}", base.clip.name);
            if (settings.additive) aimed = {difference(context.character.skeleton, base.clip, aimed.clip), {}, {}, {}};
            aimed.source_clip = baked.source_clip;
            context.added.push_back(std::move(aimed));
        }
    }
}

}  // namespace rigbake
