#include "rigbake/layers/body_contact/body_contact.hpp"

#include "rigbake/analyse/body_reading.hpp"
#include "rigbake/analyse/floor.hpp"
#include "rigbake/analyse/footsteps.hpp"
#include "rigbake/analyse/seats.hpp"
#include "rigbake/body/body_joint.hpp"
#include "rigbake/body/limb.hpp"
#include "rigbake/layers/body_contact/fit_postures.hpp"
#include "rigbake/layers/body_contact/settle.hpp"

namespace rigbake {
namespace {

/// On each frame, how far a ground that the settings give is above the clip's own floor, under the hips.
std::vector<double> new_ground_rise(const ContactPlan& plan, const Ground& ground, const Floor& floor,
                                    const Clip& clip) {
    constexpr double kEaseS = 0.2;
    Pose pose(plan.character.skeleton, clip);
    std::vector<double> rise;
    for (int f = 0; f < clip.frames; ++f) {
        pose.seek(f);
        const Vec3 hips = pose.position(body_joint(plan.character));
        const double own = ground_under({floor.plane}, hips).height + (floor.drift.empty() ? 0 : floor.drift[f]);
        // Of several storeys it stays on the one that it has reached.
        const Vec3 from(hips.x, own + (rise.empty() ? 0 : rise.back()) + plan.character.leg_length, hips.z);
        rise.push_back(ground_under(ground, from, clip.time(f)).height - own);
    }
    return eased(rise, kEaseS * clip.fps, false);
}

/// Raises or lowers a sitting body, over feet that stay, until its skin is on the seat at that one's scaled height.
void sit_on_seats(const ContactPlan& plan, const std::vector<double>& weights, Clip& clip) {
    constexpr double kEaseS = 0.1;
    const Character& character = plan.character;
    std::vector<double> rise;
    ShapePose pose(character, clip);
    for (const Contact& seat : clip.contacts.list) {
        if (seat.part.kind != PartKind::hips || seat.height_legs == 0) continue;
        rise.resize(plan.frames.length(), 0);
        for (int f = std::max(seat.frames.first, plan.frames.first); f <= seat.frames.last; ++f) {
            pose.seek(f);
            const Touch& touch = seat.touches[f - seat.frames.first];
            const double height = seat_height(character, pose, plane_under(plan, pose, seat.part, f)) + plan.lift[f];
            if (std::isfinite(height))
                rise[f - plan.frames.first] =
                    (touch.place.y * character.leg_length - height) * touch.weight * weights[f];
        }
    }
    if (rise.empty()) return;
    BodySolve solve{plan.frames, plan.loops, {}, body_joint(character)};
    for (const double metres : eased(rise, kEaseS * plan.fps, plan.loops)) solve.body_shift.push_back(kUp * metres);
    for (const Chain& leg : legs_of(character))
        solve.limbs.push_back(animated_goals(character.skeleton, clip, limb_of(character, clip, leg), plan.frames));
    solve_body(character.skeleton, clip, solve);
}

void write_postures(const ContactPlan& plan, std::vector<Posture> postures, const std::vector<double>& weights,
                    Clip& clip) {
    Poser poser(plan.character, clip);
    PoseEditor editor(plan.character.skeleton, clip);
    for (int f = plan.frames.first; f <= plan.frames.last; ++f) {
        Posture& posture = postures[f];
        posture.values[Posture::kLift] += plan.lift[f];
        for (double& value : posture.values) value *= weights[f];
        if (posture.is_none()) continue;
        poser.seek(f);
        poser.set(posture);
        editor.seek(f);
        poser.apply(editor);
    }
}

}  // namespace

void read_settings(const Field& field, BodyContactLayer& settings) {
    read_amount(field["weight"], settings.weight);
    assign(field["self"].flag(), settings.self);
    const Field ground = field["ground"];
    const std::array keys{"mesh", "height", "point", "normal", "velocity"};
    if (std::any_of(keys.begin(), keys.end(), [&](const char* key) { return ground.has(key); })) {
        settings.ground = read_ground(ground);
    } else if (!ground.flag().value_or(true)) {
        settings.ground.reset();
    }
}

void check_layer(const BodyContactLayer& settings, const std::string& place, LayerContext& context) {
    require_roles(
        context.character,
        {"hips", "left_upper_leg", "left_lower_leg", "left_foot", "right_upper_leg", "right_lower_leg", "right_foot"},
        place);
    if (body_joint(context.character) == kNoJoint) {
        throw UsageError(fmt::format("{}: the hips and legs of {} are in different trees; parent them to one root",
                                     place, context.character.file));
    }
    if (settings.ground) static_cast<void>(ground_of(*settings.ground, {}, context));
}

void apply_layer(const BodyContactLayer& settings, LayerContext& context, BakedClip& baked) {
    const Character& character = context.character;
    Clip& clip = baked.clip;
    const bool carried = clip.contacts.has_body;
    find_body_contacts(character, clip, baked.timeline);
    if (!clip.contacts.has_body) return;

    const Floor floor = body_floor(character, clip);
    ContactPlan plan{character,
                     shape_of(character),
                     {baked.timeline.first, clip.frames - 1},
                     baked.timeline.rough_cycle.has_value(),
                     clip.fps};
    // An animal's legs lie in its flanks and pass close by each other, so keeping them out would change its stride.
    plan.self = settings.self && !character.rig.quadruped;
    plan.carried = carried;
    plan.rise.assign(clip.frames, 0);
    plan.lift.assign(clip.frames,
                     carried && settings.ground ? -usual_gap(read_gait(character, clip, baked.timeline)) : 0);
    const bool new_ground = settings.ground && (settings.ground->plane || settings.ground->mesh);
    if (settings.ground) plan.ground = ground_of(*settings.ground, floor, context);
    if (!new_ground) std::copy(floor.drift.begin(), floor.drift.end(), plan.rise.begin());
    index_contacts(clip, plan);
    std::vector<double> weights;
    weights.reserve(clip.frames);
    for (int f = 0; f < clip.frames; ++f) weights.push_back(value_at(settings.weight, clip.time(f)));
    if (new_ground) {
        const std::vector<double> rise = new_ground_rise(plan, *plan.ground, floor, clip);
        // For the layers after this one, the clip's floor now goes up and down with the body.
        std::vector<float>& drift = clip.contacts.floor.drift;
        drift.resize(clip.frames, 0);
        for (int f = 0; f < clip.frames; ++f) {
            plan.lift[f] += rise[f];
            drift[f] += static_cast<float>(rise[f] * weights[f]);
        }
        plan.loops = plan.loops && std::abs(rise[plan.frames.first] - rise.back()) < 1e-3 * character.leg_length;
    }

    if (plan.ground) sit_on_seats(plan, weights, clip);
    write_postures(plan, fit_postures(plan, clip, sample_frames(clip, baked.timeline)), weights, clip);
    if (plan.ground) {
        report_misses(solve_body(character.skeleton, clip, settle_on_ground(plan, clip, weights)),
                      BodyContactLayer::kType,
                      "the limb is too short to stay on what it rests on; adjust the clip with retarget.per_clip",
                      context, baked);
    }
    if (new_ground) baked.timeline = read_timeline(character, clip);
}

}  // namespace rigbake
