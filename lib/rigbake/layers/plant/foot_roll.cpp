#include "rigbake/layers/plant/foot_roll.hpp"

#include "rigbake/analyse/floor.hpp"
#include "rigbake/analyse/footfalls.hpp"
#include "rigbake/body/body_joint.hpp"
#include "rigbake/body/limb.hpp"
#include "rigbake/body/shape/shape_pose.hpp"
#include "rigbake/layers/plant/onto_ground.hpp"
#include "rigbake/layers/plant/plant.hpp"

namespace rigbake {
namespace {

constexpr std::array<const char*, 4> kContactKeys{"left", "right", "front_left", "front_right"};

// How far the body may come down, in leg lengths. A clip's own contacts are worth no limp; a retargeted clip's, or
// those on new ground, may need much more.
constexpr double kDeepestOwnDrop = 0.028;
constexpr double kDeepestDrop = 0.25;
constexpr double kDeepestTerrainDrop = 0.5;
/// A leg stops pulling the body down over this long after it has left the ground.
constexpr double kLetGoS = 0.1;
/// A foot whose axes differ in length by less than this factor is as good as rigid.
constexpr double kUnevenScale = 1.01;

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

/// For each of the gait's own poses: 1 where only feet bear the body, and 0 where another part rests on the ground.
std::vector<double> on_feet_alone(const Gait& gait, const Contacts& contacts) {
    constexpr double kFadeS = 0.1;
    std::vector<double> resting(gait.own.length(), 0);
    for (const Contact& contact : contacts.list) {
        const PartKind kind = contact.part.kind;
        const bool bears =
            kind != PartKind::foot && (kind != PartKind::hand || (gait.feet.size() == 2 && contact.height_legs == 0));
        if (contact.is_footstep() || contact.on || !bears) continue;
        for (int f = std::max(contact.frames.first, gait.first_frame); f <= contact.frames.last; ++f) {
            const double weight = contact.touches.empty() ? 1 : contact.touches[f - contact.frames.first].weight;
            resting[f - gait.first_frame] = std::max(resting[f - gait.first_frame], weight);
        }
    }
    resting = upper_envelope(resting, gait.frames_in(kFadeS), gait.loops);
    for (double& share : resting) share = std::clamp(1 - share, 0.0, 1.0);
    return resting;
}

/// Planting changes where a foot is slow and low, so contacts that were found are found again in the result, and it is
/// planted until it stays put. That is what makes a second run change nothing.
void plant_until_settled(const FootRoll& settings, Gait& gait) {
    constexpr int kMostRounds = 4;
    for (int round = 1; round <= kMostRounds; ++round) {
        if (!plant(settings, gait, round == 1) || gait.carried || round == kMostRounds) return;
        for (std::size_t k = 0; k < gait.feet.size(); ++k) {
            if (!settings.hints.contacts.at(k)) refind_footfalls(gait, gait.feet[k]);
        }
    }
}

/// The goals of one leg, on the clip's own frames, `weights` of the way from its animated pose.
LimbGoals leg_goals(const Character& character, const Clip& clip, const Chain& leg, const Gait& gait,
                    const FootMotion& foot, const std::vector<double>& weights, const std::vector<double>& free_hips) {
    const Run frames{gait.first_frame, clip.frames - 1};
    const Limb limb = limb_of(character, clip, leg);
    const bool blends = std::any_of(weights.begin(), weights.end(), [](double weight) { return weight < 1; });
    LimbGoals result = blends ? animated_goals(character.skeleton, clip, limb, frames, leg.toes)
                              : LimbGoals{limb, std::vector<Goal>(frames.length()), leg.toes};
    const std::vector<double> near = nearness(gait, foot.contacts, kLetGoS);
    const Quat from_foot_sole = glm::conjugate(foot.shape.foot_to_sole);
    const Quat from_toes_sole = glm::conjugate(foot.shape.toes_to_sole);
    for (int f = 0, i = gait.own.first; i <= gait.own.last; ++i, ++f) {
        const FootPose& pose = foot.poses[i];
        Goal planted{gait.to_world(pose.ankle, i), gait.tilt * pose.foot * from_foot_sole,
                     gait.tilt * pose.toes * from_toes_sole};
        Goal& goal = result.goals[f];
        if (weights[f] < 1) {
            planted = {blend(goal.position, planted.position, weights[f]),
                       blend(goal.rotation, planted.rotation, weights[f]), blend(goal.toes, planted.toes, weights[f])};
        }
        goal = planted;
        goal.pull = near[i] * free_hips[f];
    }
    return result;
}

/// Under an uneven scale a foot changes its shape as it pitches, which a rigid sole does not.
bool is_sheared(const Character& character, const Chain& leg, const FootMotion& foot) {
    const Vec3 scale = glm::abs(decompose(character.rest[leg.joints.back()]).scale);
    return foot.shape.skinned &&
           std::max({scale.x, scale.y, scale.z}) > kUnevenScale * std::min({scale.x, scale.y, scale.z});
}

/// Moves a foot that has been solved, so that its skin is as high as its sole was planted.
void allow_for_shear(const Character& character, const Chain& leg, const Gait& gait, const FootMotion& foot,
                     const std::vector<double>& weights, Clip& clip) {
    BodySolve solve{{gait.first_frame, clip.frames - 1}};
    solve.limbs = {animated_goals(character.skeleton, clip, limb_of(character, clip, leg), solve.frames, leg.toes)};
    const Vec3 up = gait.tilt * kUp;
    ShapePose skin(character, clip);
    for (int f = 0, i = gait.own.first; i <= gait.own.last; ++i, ++f) {
        Vec3& ankle = solve.limbs[0].goals[f].position;
        skin.seek(gait.first_frame + f);
        const SkinGap lowest = nearer(skin.lowest(leg.end, {ankle, up}));
        const double planted = lowest_height(foot.shape, foot.poses[i]) - foot.poses[i].ankle.y;
        if (lowest.joint != kNoJoint) ankle += up * ((planted - lowest.distance) * weights[f]);
    }
    solve_body(character.skeleton, clip, solve);
}

}  // namespace

void read_settings(const Field& field, FootRoll& settings) {
    read_amount(field["weight"], settings.weight);
    assign(read_degrees(field["heel_strike_deg"], {0, 45}), settings.heel_strike);
    assign(read_degrees(field["toe_off_deg"], {0, 70}), settings.toe_off);
    assign(field["blend_s"].number({0.05, 2}), settings.blend_s);
    if (const std::optional<double> mm = field["clearance_mm"].number({0, 300})) settings.clearance_m = *mm / 1000;
    settings.hints.points = {read_vector(field["heel"]), read_vector(field["toe_tip"])};
    settings.ground = read_ground(field["ground"]);
    settings.hints.ground_velocity = settings.ground.velocity;
    for (std::size_t k = 0; k < kContactKeys.size(); ++k)
        settings.hints.contacts[k] = read_spans(field["contacts"][kContactKeys[k]]);
}

void check_layer(const FootRoll& settings, const std::string& place, LayerContext& context) {
    require_roles(context.character,
                  {"left_upper_leg", "left_lower_leg", "left_foot", "right_upper_leg", "right_lower_leg", "right_foot"},
                  place);
    const auto is_given = [&](std::size_t k) {
        return !settings.hints.contacts[k].value_or(std::vector<TimeSpan>()).empty();
    };
    if ((is_given(2) || is_given(3)) && legs_of(context.character).size() < 4) {
        throw UsageError(fmt::format(R"({}/contacts: {} has no front legs; give only "left" and "right")", place,
                                     context.character.file));
    }
    static_cast<void>(ground_of(settings.ground, {}, context));
}

void apply_layer(const FootRoll& settings, LayerContext& context, BakedClip& baked) {
    plant_feet(settings, read_gait(context.character, baked.clip, baked.timeline, settings.hints), context, baked);
}

void plant_feet(const FootRoll& given, Gait gait, LayerContext& context, BakedClip& baked) {
    const Character& character = context.character;
    Clip& clip = baked.clip;
    if (!gait.has_contacts()) {
        context.notes.detail("clip \"{}\": no foot is planted, so foot_roll leaves it alone", clip.name);
        store_footsteps(gait, character.leg_length, clip);
        baked.footsteps = list_footsteps(character, clip);
        return;
    }
    FootRoll settings = given;
    for (double* roll : {&settings.heel_strike, &settings.toe_off})
        *roll = std::asin(clip.contacts.roll_share * std::sin(*roll));
    std::vector<double> weights;
    for (int i = gait.own.first; i <= gait.own.last; ++i) weights.push_back(value_at(settings.weight, gait.times[i]));
    const std::vector<double> free_hips = on_feet_alone(gait, clip.contacts);

    // The body goes with its feet when they are lowered onto the floor, or the floor's drift is taken out.
    const double gap = gait.carried && !clip.contacts.has_body ? usual_gap(gait) : 0;
    const Vec3 origin = gait.origin;
    shift_floor(gap, Vec3(0), gait);
    std::vector<Vec3> shift;
    for (int i = 0; i < gait.size(); ++i) shift.push_back(origin - gait.origin - kUp * gait.drift_at(i));
    gait.origin = origin;
    gait.drift.clear();

    plant_until_settled(settings, gait);
    for (FootMotion& foot : gait.feet) {
        // The swings now have their clearance.
        for (Footfall& contact : foot.contacts) contact.before.clearance_legs = contact.after.clearance_legs = 0;
    }
    store_footsteps(gait, character.leg_length, clip);
    const bool new_ground = settings.ground.plane || settings.ground.mesh;
    if (new_ground) put_on_ground(settings, context, gait, clip, shift);

    const bool found_here = !gait.carried && !new_ground &&
                            std::none_of(settings.hints.contacts.begin(), settings.hints.contacts.end(),
                                         [](const auto& spans) { return spans.has_value(); });
    BodySolve solve{
        {gait.first_frame, clip.frames - 1}, gait.loops && !settings.ground.mesh, {}, body_joint(character)};
    solve.deepest_drop = character.leg_length *
                         (found_here ? kDeepestOwnDrop : (settings.ground.mesh ? kDeepestTerrainDrop : kDeepestDrop));
    for (int i = gait.own.first; i <= gait.own.last; ++i)
        solve.body_shift.push_back(shift[i] * weights[i - gait.own.first]);
    const std::vector<Chain> legs = legs_of(character);
    for (std::size_t k = 0; k < legs.size(); ++k) {
        solve.limbs.push_back(leg_goals(character, clip, legs[k], gait, gait.feet[k], weights, free_hips));
        // A long clip's poses are not held twice.
        if (!is_sheared(character, legs[k], gait.feet[k])) gait.feet[k] = FootMotion();
    }
    report_misses(solve_body(character.skeleton, clip, solve), FootRoll::kType,
                  "the leg is too short for that step; shorten the stride with a warp layer, or give \"contacts\"",
                  context, baked);
    for (std::size_t k = 0; k < legs.size(); ++k) {
        if (!gait.feet[k].poses.empty()) allow_for_shear(character, legs[k], gait, gait.feet[k], weights, clip);
    }
    if (settings.ground.mesh) baked.timeline = read_timeline(character, clip);
    baked.footsteps = list_footsteps(character, clip);
}

}  // namespace rigbake
