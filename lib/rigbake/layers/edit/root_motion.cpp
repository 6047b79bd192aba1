#include "rigbake/layers/edit/root_motion.hpp"

#include "rigbake/analyse/root_path.hpp"
#include "rigbake/analyse/travel.hpp"
#include "rigbake/anim/pose.hpp"
#include "rigbake/body/body_joint.hpp"
#include "rigbake/layers/edit/move_body.hpp"

namespace rigbake {
namespace {

Affine to_motion(const Stance& stance) {
    return {glm::mat3_cast(yaw_rotation(stance.heading)), stance.origin};
}

Affine root_at_rest(const Character& character) {
    return character.rig.root == kNoJoint ? Affine() : character.rest[character.rig.root];
}

Vec3 counted_axes(const RootMotion& settings) {
    return settings.axes.value_or(Vec3(1, 0, 1));
}

void move_to_origin(const RootMotion& settings, const Character& character, int body, BakedClip& baked) {
    Clip& clip = baked.clip;
    const Affine motion =
        inverse(to_motion(find_root_path(character, clip, baked.timeline, body, settings.smoothing_s, false).start));
    const bool root_moves = root_path(character, clip, baked.timeline, body).has_value();
    const Mat3 upright = root_at_rest(character).basis;
    move_body(
        character, clip, moving_parts(character, clip, body),
        [&](int /*frame*/, const Affine& now) {
            return root_moves ? motion * now : Affine{upright, kUp * now.position.y};
        },
        [&](int /*frame*/) { return motion; });
    move_floor(clip.contacts.floor, motion);
    reread_motion(character, baked);
}

void extract_travel(const RootMotion& settings, const Character& character, int body, BakedClip& baked) {
    const Skeleton& skeleton = character.skeleton;
    Clip& clip = baked.clip;
    const Vec3 axes = counted_axes(settings);
    const RootPath path = find_root_path(character, clip, baked.timeline, body, settings.smoothing_s, axes.y != 0);
    if (!path.moves && clip.tracks[character.rig.root].empty()) return;
    // A skinned mesh under the root goes with its joints, whatever its own node does.
    std::vector<int> children = children_of(skeleton, character.rig.root);
    std::erase_if(children, [&](int j) {
        return skeleton[j].has_mesh && clip.tracks[j].empty() && children_of(skeleton, j).empty();
    });
    const Affine rest = root_at_rest(character);
    const Vec3 home = settings.start_at_origin ? kUp * rest.position.y : rest.position;
    const auto root_at = [&](int f, const Affine& now) {
        if (!path.moves) return Affine{rest.basis, home};
        const Stance& stance = path.stances[f];
        Vec3 position = home + (stance.origin - flattened(home)) * axes;
        if (!settings.axes) position.y = now.position.y;
        return Affine{glm::mat3_cast(yaw_rotation(settings.heading ? stance.heading : 0)) * rest.basis, position};
    };
    move_body(character, clip, children, root_at, [](int /*frame*/) { return Affine(); });
}

/// The floor slides back under a clip whose travel along `path` has been taken away. A floor moves only steadily and
/// straight, so after any other path the next layer that needs it finds the footsteps again.
void slide_floor(const std::vector<Stance>& path, const Character& character, int first, Clip& clip) {
    constexpr double kSteadyLegs = 0.05;
    constexpr double kStraight = 5 * kDegree;
    const double duration = clip.duration - clip.time(first);
    if (duration <= 0) return;
    const Vec3 velocity = flattened(path.back().origin - path[first].origin) / duration;
    clip.contacts.floor.velocity -= velocity;
    for (int f = first; f < clip.frames; ++f) {
        const Vec3 steady = path[first].origin + velocity * (clip.time(f) - clip.time(first));
        if (glm::distance(path[f].origin, steady) > kSteadyLegs * character.leg_length ||
            std::abs(path[f].heading) > kStraight || clip.contacts.floor.plane.normal != kUp)
            clip.contacts.has_footsteps = false;
    }
}

void remove_travel(const RootMotion& settings, const Character& character, int body, BakedClip& baked) {
    Clip& clip = baked.clip;
    const Vec3 axes = counted_axes(settings);
    const std::vector<Stance> smooth = smoothed_path(character, clip, baked.timeline, body, settings.smoothing_s, true);
    std::vector<Stance> path = root_path(character, clip, baked.timeline, body).value_or(smooth);
    // It keeps facing the way that it starts.
    const double start = path[baked.timeline.first].heading;
    for (int f = 0; f < clip.frames; ++f) {
        path[f] = {(flattened(path[f].origin) + kUp * smooth[f].origin.y) * axes,
                   settings.heading ? path[f].heading - start : 0};
    }
    // One of several characters keeps its place among them.
    const bool keeps_place = !character.characters_in_file.empty() && !settings.start_at_origin &&
                             !root_path(character, clip, baked.timeline, body);
    const Affine place{Mat3(1), keeps_place ? path[baked.timeline.first].origin : Vec3(0)};
    Affine rest = root_at_rest(character);
    if (settings.start_at_origin) rest.position = kUp * rest.position.y;
    move_body(
        character, clip, moving_parts(character, clip, body),
        [&](int /*frame*/, const Affine& /*now*/) { return rest; },
        [&](int f) { return place * inverse(to_motion(path[f])); });
    slide_floor(path, character, baked.timeline.first, clip);
}

void add_travel_from_feet(const RootMotion& settings, const Character& character, int body, BakedClip& baked) {
    constexpr double kSlideShare = 0.25;  // Of a clip's own travel. What its feet add beyond that is travel too.
    Clip& clip = baked.clip;
    const std::vector<Vec3> travel = travel_from_feet(character, clip, baked.timeline, settings.smoothing_s / 4);
    const RootPath own = find_root_path(character, clip, baked.timeline, body, settings.smoothing_s, false);
    if (own.moves) {
        extract_travel(settings, character, body, baked);
        double length = 0;
        for (int f = baked.timeline.first + 1; f < clip.frames; ++f)
            length += glm::distance(own.stances[f].origin, own.stances[f - 1].origin);
        if (glm::length(travel.back()) < kSlideShare * std::max(length, character.leg_length)) return;
    }
    const Vec3 axes = counted_axes(settings);
    PoseEditor pose(character.skeleton, clip);
    for (int f = 0; f < clip.frames; ++f) {
        pose.seek(f);
        pose.move_to(character.rig.root, pose.position(character.rig.root) + travel[f] * axes);
    }
    clip.contacts.floor.velocity *= Vec3(1) - axes;
}

}  // namespace

void check_layer(const RootMotion& settings, const std::string& place, LayerContext& context) {
    if (settings.mode == RootMotion::Mode::from_feet) {
        require_roles(
            context.character,
            {"left_upper_leg", "left_lower_leg", "left_foot", "right_upper_leg", "right_lower_leg", "right_foot"},
            place);
    }
    if (settings.mode != RootMotion::Mode::in_place) require_roles(context.character, {"hips", "root"}, place);
    check_other_characters(RootMotion::kType, place, context);
}

void apply_layer(const RootMotion& settings, LayerContext& context, BakedClip& baked) {
    const Character& character = context.character;
    const int body = moving_body(character, baked.clip);
    if (body == kNoJoint) return;
    if (settings.start_at_origin) move_to_origin(settings, character, body, baked);
    std::optional<AimResult> aim;  // It holds while the body stays where it is in the world.
    switch (settings.mode) {
        case RootMotion::Mode::extract:
            aim = baked.aim;
            extract_travel(settings, character, body, baked);
            break;
        case RootMotion::Mode::in_place: remove_travel(settings, character, body, baked); break;
        case RootMotion::Mode::from_feet: add_travel_from_feet(settings, character, body, baked); break;
    }
    reread_motion(character, baked);
    baked.aim = std::move(aim);
}

}  // namespace rigbake
