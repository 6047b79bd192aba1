#include "rigbake/layers/edit/warp.hpp"

#include "rigbake/analyse/travel.hpp"
#include "rigbake/anim/pose.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/body/body_joint.hpp"
#include "rigbake/layers/contact/contact_layers.hpp"
#include "rigbake/layers/edit/move_body.hpp"

namespace rigbake {
namespace {

constexpr double kSwayS = 0.6;          ///< The width of the filter that takes the hips' sway out of their path.
constexpr double kStandingLegsS = 0.1;  ///< Slower than this, in legs a second, a body has no direction of travel.

/// The joints that turn back, so that the chest, or an animal's head, keeps its facing.
std::vector<int> twisting_joints(const Character& character) {
    const Rig& rig = character.rig;
    std::vector<int> joints = rig.quadruped ? rig.neck : rig.spine;
    std::erase_if(joints, [&](int joint) {
        return is_ancestor(character.skeleton, joint,
                           (rig.quadruped ? rig.sides[0].upper_arm : rig.sides[0].upper_leg));
    });
    return joints;
}

/// The level path of the hips in floor space, without their sway: one point for each of the gait's poses.
std::vector<Vec3> path_of(const Gait& gait) {
    std::vector<Vec3> points;
    for (int i = 0; i < gait.size(); ++i) points.push_back(flattened(gait.hips(i)));
    return smooth_track(points, std::min<double>(kSwayS * gait.fps, gait.own.length() - 1), std::nullopt);
}

/// Metres a second along the path.
double speed_of(const Gait& gait) {
    const std::vector<Vec3> path = path_of(gait);
    const double duration = gait.times[gait.own.last] - gait.times[gait.own.first];
    // Chords of about a stride leave out what remains of the sway, and still follow a curve.
    const int chords = std::max(1, static_cast<int>(std::lround(duration)));
    const auto at = [&](int chord) {
        return path[gait.own.first + (gait.own.length() - 1) * static_cast<std::int64_t>(chord) / chords];
    };
    double length = 0;
    for (int chord = 0; chord < chords; ++chord) length += glm::distance(at(chord), at(chord + 1));
    return duration > 0 ? length / duration : 0;
}

/// Turns the whole clip about where it starts, and then the spine back. The root keeps its facing.
void turn_travel(double angle, const Character& character, BakedClip& baked) {
    Clip& clip = baked.clip;
    const int body = body_joint(character);
    const bool root_moves = root_path(character, clip, baked.timeline, body).has_value();
    PoseEditor pose(character.skeleton, clip);
    pose.seek(baked.timeline.first);
    const Vec3 centre = flattened(pose.position(root_moves ? character.rig.root : body));
    const Affine turn{glm::mat3_cast(yaw_rotation(angle)), centre - yaw_rotation(angle) * centre};
    move_body(
        character, clip, moving_parts(character, clip, body),
        [&](int /*frame*/, const Affine& now) {
            return Affine{now.basis, root_moves ? turn * now.position : now.position};
        },
        [&](int /*frame*/) { return turn; });
    const std::vector<int> twisting = twisting_joints(character);
    const Quat back = yaw_rotation(-angle / static_cast<double>(twisting.size()));
    for (int f = 0; f < clip.frames; ++f) {
        pose.seek(f);
        for (const int joint : twisting) pose.turn(joint, back);
    }
    move_floor(clip.contacts.floor, turn);
    baked.timeline = read_timeline(character, clip);
}

/// Moves each footprint as one, and the swings between them, for a body that moves by `body_moves` along `path`.
void move_footprints(double stride, const Gait& gait, const std::vector<Vec3>& path,
                     const std::vector<Vec3>& body_moves, FootMotion& foot) {
    const double standing = kStandingLegsS * kStandardLegM * gait.scale;
    std::vector<Vec3> moves(gait.size());
    for (int i = 0; i < gait.size(); ++i) {
        const int before = std::max(i - 1, 0);
        const int after = std::min(i + 1, gait.size() - 1);
        const Vec3 velocity = (path[after] - path[before]) / (gait.times[after] - gait.times[before]);
        // Only the part along the travel is scaled, so the feet stay as far apart as they were.
        const Vec3 ahead = velocity * (glm::dot(velocity, foot.poses[i].ankle - path[i]) /
                                       (glm::dot(velocity, velocity) + standing * standing));
        moves[i] = body_moves[i] + ahead * (stride - 1);
    }
    for (int i = 0; i < gait.size(); ++i) foot.poses[i].hip += body_moves[i];
    std::vector<Vec3> to_footprint(gait.size(), Vec3(0));
    std::vector<bool> down(gait.size(), false);
    for (const Run& contact : foot.contacts) {
        Vec3 move(0);
        for (int i = contact.first; i <= contact.last; ++i) move += moves[i] / static_cast<double>(contact.length());
        for (int i = contact.first; i <= contact.last; ++i) {
            to_footprint[i] = move - moves[i];
            down[i] = true;
        }
    }
    interpolate_gaps(to_footprint, [&](int i) { return down[i]; });
    for (int i = 0; i < gait.size(); ++i) move_foot(foot.poses[i], moves[i] + to_footprint[i]);
}

void scale_stride(double stride, LayerContext& context, BakedClip& baked) {
    const Character& character = context.character;
    Clip& clip = baked.clip;
    Gait gait = read_gait(character, clip, baked.timeline);
    const std::vector<Vec3> path = path_of(gait);
    std::vector<Vec3> moves;
    moves.reserve(path.size());
    // Floor space slides under an in-place clip from time zero on.
    const Vec3 start =
        path[gait.own.first] + glm::conjugate(gait.tilt) * gait.ground_velocity * gait.times[gait.own.first];
    for (const Vec3& point : path) moves.push_back((point - start) * (stride - 1));
    for (FootMotion& foot : gait.feet) move_footprints(stride, gait, path, moves, foot);

    const int body = body_joint(character);
    const std::optional<std::vector<Stance>> root = root_path(character, clip, baked.timeline, body);
    const Vec3 faster = gait.ground_velocity * (stride - 1);
    move_body(
        character, clip, moving_parts(character, clip, body),
        [&](int f, Affine now) {
            if (root) now.position += ((*root)[f].origin - (*root)[gait.first_frame].origin) * (stride - 1);
            return now;
        },
        [&](int f) {
            const int i = gait.own.first + std::max(f - gait.first_frame, 0);
            return Affine{Mat3(1), gait.tilt * moves[i] + faster * gait.times[i]};
        });
    gait.ground_velocity += faster;
    FootRoll planting;
    planting.heel_strike = planting.toe_off = 0;  // The feet roll as they did.
    move_steps(planting, std::move(gait), context, baked);
}

void warp_clip(const Warp& settings, LayerContext& context, BakedClip& baked) {
    const Character& character = context.character;
    Clip& clip = baked.clip;
    find_footsteps(character, clip, baked.timeline);
    const double speed = speed_of(read_gait(character, clip, baked.timeline));
    if (speed < kStandingLegsS * character.leg_length) {
        context.notes.warn("clip \"{}\" goes nowhere, so warp leaves it alone; choose the gaits with \"clips\"",
                           clip.name);
        return;
    }
    const double stride = settings.speed ? *settings.speed / speed : settings.stride;
    if (stride < kStrides.low || stride > kStrides.high) {
        fail(
            "{}: clip \"{}\" goes at {:.2f} m/s, so {:g} m/s needs {:.2f} times its stride; keep that from {:g} to "
            "{:g}, "
            "and let retime do the rest",
            context.input, clip.name, speed, stride * speed, stride, kStrides.low, kStrides.high);
    }
    if (settings.direction != 0) turn_travel(settings.direction, character, baked);
    scale_stride(stride, context, baked);
    reread_motion(character, baked);
}

}  // namespace

void check_layer(const Warp& settings, const std::string& place, LayerContext& context) {
    const Character& character = context.character;
    require_roles(
        character,
        {"hips", "left_upper_leg", "left_lower_leg", "left_foot", "right_upper_leg", "right_lower_leg", "right_foot"},
        place);
    check_other_characters(Warp::kType, place, context);
    if (settings.direction != 0 && twisting_joints(character).empty()) {
        throw UsageError(
            fmt::format("{}/direction_deg: {} has no {} joint to turn back against its legs; name one in {}.rig", place,
                        character.file, character.rig.quadruped ? "neck" : "spine", character.config_section));
    }
}

void apply_layer(const Warp& settings, LayerContext& context, BakedClip& baked) {
    if (!settings.name) return warp_clip(settings, context, baked);
    BakedClip& warped = context.added.emplace_back(baked);
    warped.clip.name = replace_all(*settings.name, "{clip}", baked.clip.name);
    warped.clip.origin = -1;
    warp_clip(settings, context, warped);
}

}  // namespace rigbake
