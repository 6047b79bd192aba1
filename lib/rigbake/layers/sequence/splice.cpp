#include "rigbake/layers/sequence/splice.hpp"

#include "rigbake/anim/pose.hpp"
#include "rigbake/body/body_joint.hpp"
#include "rigbake/body/limb.hpp"
#include "rigbake/layers/sequence/inertia.hpp"

namespace rigbake {
namespace {

constexpr int kEdgeFrames = 3;  ///< As many as an inertia is read from.

struct Splicing {
    int frames = 0;  ///< Before the join, with it.
    int next_frames = 0;
    int blend_frames = 0;
};

/// `rest` stands in for a channel with no values.
template <class T, class Stored>
void splice_channel(Channel<Stored>& channel, const Channel<Stored>& next, const Stored& rest, const Splicing& at) {
    const auto value = [&](const Channel<Stored>& own, int frame) { return own.values.empty() ? rest : own.at(frame); };
    const bool varies = channel.values.size() > 1;
    if (!varies && next.values.size() < 2 && value(channel, 0) == value(next, 0)) return;
    // Exporters also mark a channel that holds one value as stepped.
    const bool switches = next.values.size() > 1 ? next.stepped : varies && channel.stepped;
    channel.stepped = switches && (!varies || channel.stepped);
    channel.values.resize(at.frames, value(channel, 0));
    const std::vector<T> before(channel.values.end() - std::min(kEdgeFrames, at.frames), channel.values.end());
    std::vector<T> after;
    for (int f = 0; f < std::min(kEdgeFrames, at.next_frames); ++f) after.emplace_back(value(next, f));
    const Inertia inertia = switches ? Inertia() : inertia_between<T>(before, after);
    for (int f = 1; f < at.next_frames; ++f) {
        channel.values.push_back(f < at.blend_frames
                                     ? Stored(changed_by(T(value(next, f)), inertia.after(f, at.blend_frames)))
                                     : value(next, f));
    }
}

/// A weight is faded, since its momentum could take it outside its range.
void splice_component(Channel<float>& channel, const Channel<float>& next, const Splicing& at) {
    const bool varies = channel.values.size() > 1;
    if (!varies && next.values == channel.values) return;
    channel.stepped =
        (varies || next.values.size() > 1) && (!varies || channel.stepped) && (next.values.size() < 2 || next.stepped);
    channel.values.resize(at.frames, float{channel.values[0]});
    const double last = channel.values.back();
    for (int f = 1; f < at.next_frames; ++f) {
        const double share = channel.stepped ? 1 : smooth_step(1.0 * f / at.blend_frames);
        channel.values.push_back(static_cast<float>(blend(last, next.at(f), share)));
    }
}

/// Where a part does not have a curve, a morph is at zero, and any other curve holds its nearest value.
void splice_curves(const std::vector<Curve>& next, const Splicing& at, std::vector<Curve>& curves) {
    const auto find_in = [](const std::vector<Curve>& list, const Curve& curve) {
        return std::ranges::find_if(list, [&](const Curve& other) {
            return other.morph_joint == curve.morph_joint && other.target == curve.target &&
                   other.components.size() == curve.components.size();
        });
    };
    const auto held = [](Curve curve, bool at_end) {
        for (Channel<float>& own : curve.components) {
            const bool is_zero = curve.morph_joint != kNoJoint || own.values.empty();
            own.values = {is_zero ? 0.0F : (at_end ? own.values.back() : own.values.front())};
        }
        return curve;
    };
    for (const Curve& curve : next) {
        if (find_in(curves, curve) == curves.cend()) curves.push_back(held(curve, false));
    }
    for (Curve& curve : curves) {
        const auto found = find_in(next, curve);
        Curve following = found != next.end() ? *found : held(curve, true);
        for (std::size_t c = 0; c < curve.components.size(); ++c) {
            Channel<float>& own = curve.components[c];
            Channel<float>& theirs = following.components[c];
            if (own.values.empty() && theirs.values.empty()) continue;
            for (Channel<float>* side : {&own, &theirs})
                side->values.resize(std::max<std::size_t>(side->values.size(), 1));
            splice_component(own, theirs, at);
        }
    }
}

void splice_contacts(const Contacts& next, int join, double leg_length, Contacts& contacts) {
    // Floors that differ by less are one floor, which was measured twice.
    constexpr double kSameFloorLegs = 0.005;
    const double rise = (next.floor.plane.point.y - contacts.floor.plane.point.y) / leg_length;
    for (Contact contact : next.list) {
        contact.frames = {contact.frames.first + join, contact.frames.last + join};
        if (!contact.on && std::abs(rise) > kSameFloorLegs) contact.height_legs += rise;
        contacts.list.push_back(std::move(contact));
    }
    contacts.floor.drift.clear();
    contacts.roll_share = std::min(contacts.roll_share, next.roll_share);
}

/// The body's own path in the world, over `frames`.
std::pair<std::vector<Vec3>, std::vector<Quat>> body_path(const Skeleton& skeleton, const Clip& clip, int body,
                                                          Run frames) {
    std::pair<std::vector<Vec3>, std::vector<Quat>> path;
    Pose pose(skeleton, clip);
    for (int f = std::max(frames.first, 0); f <= std::min(frames.last, clip.frames - 1); ++f) {
        pose.seek(f);
        path.first.push_back(pose.position(body));
        path.second.push_back(pose.rotation(body));
    }
    return path;
}

/// An offset that suited a straight knee folds it too far once the new motion has bent it, and the reverse. So during a
/// blend each knee and elbow stays between straight and a tight bend, or as far as either motion takes it.
void keep_hinges_in_range(const Character& character, const Clip& next, Run blended, Clip& clip) {
    constexpr double kTightBend = 140 * kDegree;
    for (const Chain& chain : chains_of(character)) {
        if (chain.middle == kNoJoint || character.rig.quadruped) continue;
        const Limb limb = limb_of(character, next, chain);
        if (!limb.folds.empty()) continue;
        const Vec3 hinge = unit_or(limb.hinge, kLeft);
        const auto bend_in = [&](Pose& own, int frame) {
            own.seek(frame);
            const Vec3 axis = own.rotation(limb.upper) * hinge;
            const Vec3 upper = reject(own.position(limb.lower) - own.position(limb.upper), axis);
            const Vec3 lower = own.position(limb.end) - own.position(limb.lower);
            const double bend = arc_tangent(glm::dot(glm::cross(upper, lower), axis), glm::dot(upper, lower));
            return bend < -kPi / 2 ? bend + 2 * kPi : bend;
        };
        Pose played(character.skeleton, next);
        PoseEditor pose(character.skeleton, clip);
        const double before = bend_in(pose, blended.first);
        for (int f = blended.first + 1; f <= blended.last; ++f) {
            const auto [least, most] = std::minmax({0.0, kTightBend, before, bend_in(played, f - blended.first)});
            const double bend = bend_in(pose, f);
            if (bend < least || bend > most)
                pose.turn(limb.lower,
                          rotation_about(pose.rotation(limb.upper) * hinge, std::clamp(bend, least, most) - bend));
        }
    }
}

}  // namespace

void splice(const Character& character, const Clip& next, int blend_frames, Clip& clip) {
    const Skeleton& skeleton = character.skeleton;
    const Splicing at{clip.frames, next.frames, blend_frames};
    const int join = clip.frames - 1;
    for (int j = 0; j < skeleton.size(); ++j) {
        Track& track = clip.tracks[j];
        const Transform& rest = skeleton[j].rest;
        splice_channel<Vec3>(track.translation, next.tracks[j].translation, Vec3f(rest.translation), at);
        splice_channel<Quat>(track.rotation, next.tracks[j].rotation, Quatf(rest.rotation), at);
        splice_channel<Vec3>(track.scale, next.tracks[j].scale, Vec3f(rest.scale), at);
    }
    splice_curves(next.curves, at, clip.curves);
    splice_contacts(next.contacts, join, character.leg_length, clip.contacts);
    clip.frames += next.frames - 1;
    clip.duration = (clip.frames - 1) / clip.fps;
    keep_hinges_in_range(character, next, {join, join + std::min(blend_frames, next.frames) - 1}, clip);

    // Two parts may share the body's place differently between it and what it hangs from, so it is blended in the
    // world.
    const int body = body_joint(character);
    if (body == kNoJoint) return;
    const auto [old_places, old_turns] = body_path(skeleton, clip, body, {join + 1 - kEdgeFrames, join});
    const auto [places, turns] = body_path(skeleton, next, body, {0, std::max(blend_frames, kEdgeFrames)});
    const Inertia shift = inertia_between<Vec3>(old_places, places);
    const Inertia turn = inertia_between<Quat>(old_turns, turns);
    PoseEditor pose(skeleton, clip);
    for (int f = 1; f < std::min(blend_frames, next.frames); ++f) {
        pose.seek(join + f);
        pose.move_to(body, changed_by(places[f], shift.after(f, blend_frames)));
        pose.orient(body, changed_by(turns[f], turn.after(f, blend_frames)));
    }
}

}  // namespace rigbake
