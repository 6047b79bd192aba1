#include "rigbake/layers/plant/foot_roll.hpp"

#include "rigbake/analyse/planted.hpp"
#include "rigbake/body/limbs.hpp"
#include "rigbake/layers/ground_settings.hpp"
#include "rigbake/layers/plant/foot_roll_plan.hpp"

namespace rigbake {
namespace {

std::optional<std::vector<TimeSpan>> read_spans(const Field& field) {
    if (!field.present()) return std::nullopt;
    std::vector<TimeSpan> spans;
    for (const Field& item : field.items()) {
        const std::optional<std::vector<double>> times = item.numbers(2);
        if (times && (*times)[1] <= (*times)[0]) item.error("it ends before it starts; give [start, end] in seconds");
        if (times) spans.push_back({(*times)[0], (*times)[1]});
    }
    return spans;
}

/// What the config leaves open is taken from the clip that this one was retargeted from.
FootRoll with_inherited(FootRoll settings, const GaitHints& inherited) {
    GaitHints& hints = settings.hints;
    if (!hints.ground) hints.ground = inherited.ground;
    if (!hints.ground_velocity) hints.ground_velocity = inherited.ground_velocity;
    for (std::size_t s = 0; s < hints.contacts.size(); ++s) {
        if (!hints.contacts[s]) hints.contacts[s] = inherited.contacts[s];
    }
    for (double* roll : {&settings.heel_strike, &settings.toe_off})
        *roll = std::asin(inherited.roll_share * std::sin(*roll));
    return settings;
}

/// Within a hundred-thousandth of a radian.
bool is_unchanged(const Quat& a, const Quat& b) {
    return std::abs(glm::dot(a, b)) > (1 - 1.25e-11) * glm::length(a) * glm::length(b);
}

}  // namespace

void read_settings(const Field& field, FootRoll& settings) {
    read_amount(field["weight"], settings.weight);
    assign(read_degrees(field["heel_strike_deg"], {0, 45}), settings.heel_strike);
    assign(read_degrees(field["toe_off_deg"], {0, 70}), settings.toe_off);
    assign(field["blend_s"].number({0.05, 2}), settings.blend_s);
    settings.hints.points = {read_vector(field["heel"]), read_vector(field["toe_tip"])};
    const GroundSettings ground = read_ground(field["ground"]);
    settings.hints.ground = ground.plane;
    settings.hints.ground_velocity = ground.velocity;
    for (std::size_t s = 0; s < kSideNames.size(); ++s)
        settings.hints.contacts[s] = read_spans(field["contacts"][kSideNames[s]]);
}

void check_layer(const FootRoll& /*settings*/, const std::string& place, LayerContext& context) {
    require_roles(context.character,
                  {"left_upper_leg", "left_lower_leg", "left_foot", "right_upper_leg", "right_lower_leg", "right_foot"},
                  place);
}

void apply_layer(const FootRoll& given, LayerContext& context, BakedClip& baked) {
    const FootRoll settings = with_inherited(given, baked.inherited_feet);
    const Character& character = context.character;
    Clip& clip = baked.clip;
    Gait gait = read_gait(character, clip, baked.timeline, settings.hints);
    if (gait.contacts[0].empty() && gait.contacts[1].empty()) {
        context.notes.detail("clip \"{}\": no foot is planted, so foot_roll leaves it alone", clip.name);
        baked.footsteps = list_footsteps(gait, {});
        return;
    }
    // Planting them again would only trade one guess at the sole, and at each contact's edges, for another.
    if (is_already_planted(gait, settings.hints, character.skinned_feet[0] ? 0.002 : 0.03) &&
        !lacks_roll(settings, gait)) {
        context.notes.detail("clip \"{}\": its feet are already planted, so foot_roll leaves it alone", clip.name);
        baked.footsteps = list_footsteps(gait, read_phases(gait));
        return;
    }
    const FootRollPlan plan = plan_foot_roll(settings, gait);
    baked.footsteps = list_footsteps(gait, plan.phases);

    const std::array legs{leg_of(character, clip, character.rig.sides[0]),
                          leg_of(character, clip, character.rig.sides[1])};
    const int body = body_joint(character);
    PoseEditor pose(character.skeleton, clip);
    for (int i = gait.own.first; i <= gait.own.last; ++i) {
        const double weight = value_at(settings.weight, gait.times[i]);
        const double rise = body == kNoJoint ? 0 : (gait.hips_rise[i] - plan.hips_drop[i]) * weight;
        const bool moves_hips = std::abs(rise) > 1e-6 * character.leg_length;
        pose.seek(gait.first_frame + i - gait.own.first);
        const std::array starts{start_limb(pose, legs[0]), start_limb(pose, legs[1])};
        if (moves_hips) pose.move_to(body, pose.position(body) + kUp * rise);
        for (int s = 0; s < 2 && weight > 0; ++s) {
            const FootMotion& foot = gait.feet[s];
            const FootPose& goal = foot.poses[i];
            const int toes = character.rig.sides[s].toes;
            const Vec3 ankle_goal = gait.to_world(goal.ankle, i);
            const Quat foot_goal = gait.tilt * goal.foot * glm::conjugate(foot.shape.foot_to_sole);
            const Quat toes_goal = gait.tilt * goal.toes * glm::conjugate(foot.shape.toes_to_sole);
            const Quat toes_rotation = weight < 1 || !moves_hips ? pose.rotation(toes) : toes_goal;
            if (!moves_hips && glm::distance(ankle_goal, starts[s].position) < 1e-6 * goal.leg_length &&
                is_unchanged(foot_goal, starts[s].rotation) &&
                (toes == kNoJoint || is_unchanged(toes_goal, toes_rotation)))
                continue;
            place_limb(pose, legs[s], starts[s], blend(starts[s].position, ankle_goal, weight),
                       blend(starts[s].rotation, foot_goal, weight));
            if (toes != kNoJoint) pose.orient(toes, blend(toes_rotation, toes_goal, weight));
        }
    }
}

}  // namespace rigbake
