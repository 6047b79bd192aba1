#include "rigbake/layers/contact/contact_layers.hpp"

#include "rigbake/analyse/body_contacts.hpp"
#include "rigbake/analyse/body_reading.hpp"
#include "rigbake/body/body_joint.hpp"
#include "rigbake/body/hierarchy.hpp"
#include "rigbake/body/legless.hpp"
#include "rigbake/layers/contact/body_terms.hpp"
#include "rigbake/layers/contact/foot_terms.hpp"
#include "rigbake/layers/contact/palms.hpp"
#include "rigbake/layers/contact/roll.hpp"
#include "rigbake/layers/contact/samples.hpp"
#include "rigbake/solve/solve.hpp"
#include "rigbake/solve/terms/likeness.hpp"
#include "rigbake/solve/terms/range.hpp"
#include "rigbake/solve/terms/straight_knee.hpp"

namespace rigbake {
namespace {

// Factors on the stiffness of the hips' shift. On new ground their path is only a guess. Where the clip was made for
// this character, it is the performance itself.
constexpr Stiffness kHipsOnNewGround{1, 0.7};
constexpr Stiffness kHipsOnNewPath{0.25, 0.7};
constexpr Stiffness kHipsAsPerformed{0.25, 0.5};
// A transfer leaves a foot centimetres into the ground. Its toes take that up, rather than a swing of its whole leg.
constexpr Stiffness kCarriedHip{0.7, 1};
constexpr Stiffness kCarriedToes{2, 0.55};

/// A solve goes on until its steps are this many times smaller where a millimetre takes a foot over an edge.
constexpr double kEdgesSettle = 5;

bool is_full(const Keyed<double>& weight) {
    return std::ranges::all_of(weight.keys, [](const auto& key) { return key.value == 1; });
}

bool gives_ground(const GroundSettings& ground) {
    return ground.plane || ground.mesh;
}

const Keyed<double>& weight_of(const ContactLayers& layers) {
    return layers.feet != nullptr ? layers.feet->weight : layers.body->weight;
}

/// A person who is on their feet keeps the trunk as it was performed: only the legs bend, and the hips shift. Near
/// where `with_body` has other parts bear, and on four legs, it gives too. A body that rolls or falls on the ground
/// also follows its own shape there, and not a smooth path.
void hold_upright_trunk(bool with_body, const std::vector<float>& resting, Problem& problem) {
    constexpr double kLeadS = 0.5;
    constexpr double kRollingEase = 0.4;
    if (problem.character.rig.quadruped) return;
    std::vector<double> gives(problem.samples.size(), 0);
    if (with_body) {
        for (std::size_t s = 0; s < gives.size(); ++s) gives[s] = resting[problem.samples[s]];
        for (std::size_t s = 0; s < gives.size(); ++s) problem.hips_ease[s] = blend(1.0, kRollingEase, gives[s]);
        gives = running_maximum(gives, problem.samples_in(kLeadS), problem.cycle_turn.has_value());
    }
    for (std::size_t s = 0; s < gives.size(); ++s) problem.free[s] = gives[s] > 0 ? kAllGroups : ~(kTilt | kSpine);
}

/// `carried` says that the footsteps came with the clip, and were not found in it.
void set_stiffness(const ContactLayers& layers, const FootPlan& feet, bool carried, Problem& problem) {
    Freedoms& freedoms = problem.freedoms;
    if (layers.feet != nullptr)
        scale_stiffness(freedoms, freedoms.limb_groups(ChainKind::leg), {1, layers.feet->blend_s / FootRoll().blend_s});
    if (feet.placement.is_uneven) {
        problem.settled /= kEdgesSettle;
        scale_stiffness(freedoms, kShift, kHipsOnNewGround);
    } else if (feet.moved) {
        scale_stiffness(freedoms, kShift, kHipsOnNewPath);
    } else if (carried) {
        for (const LimbDrives& limb : freedoms.limbs) {
            if (limb.chain.kind != ChainKind::leg) continue;
            scale_drive_stiffness(freedoms, limb.root, kCarriedHip);
            scale_drive_stiffness(freedoms, limb.toes, kCarriedToes);
        }
    } else if (layers.body == nullptr) {
        scale_stiffness(freedoms, kShift, kHipsAsPerformed);
    }
}

/// Takes the clip back towards how it was, as far as the weight is under 1.
void blend_by_weight(const Skeleton& skeleton, const Keyed<double>& weight, Clip before, Clip& clip) {
    for (int j = 0; j < skeleton.size(); ++j) {
        const bool moved = clip.tracks[j].translation.values != before.tracks[j].translation.values;
        const bool turned = clip.tracks[j].rotation.values != before.tracks[j].rotation.values;
        for (int f = 0; f < clip.frames && (moved || turned); ++f) {
            const double share = value_at(weight, clip.time(f));
            if (share == 0) continue;
            const Transform from = local_at(skeleton, before, j, f);
            const Transform to = local_at(skeleton, clip, j, f);
            if (moved) set_translation(skeleton, before, j, f, blend(from.translation, to.translation, share));
            if (turned) set_rotation(skeleton, before, j, f, blend(from.rotation, to.rotation, share));
        }
    }
    clip.tracks = std::move(before.tracks);
}

void report(const ContactLayers& layers, const std::vector<Miss>& misses, LayerContext& context, BakedClip& baked) {
    const std::vector<Chain> legs = legs_of(context.character);
    for (const Miss& miss : misses) {
        const bool of_leg =
            std::ranges::any_of(legs, [&](const Chain& leg) { return leg.joints.back() == miss.joint; });
        const bool of_step =
            layers.feet != nullptr && (layers.body == nullptr || (of_leg && miss.cause == Cause::slides));
        const char* why = "it would have cost the pose to keep it there";
        if (miss.cause == Cause::slides) why = "it would have cost the pose to keep it still";
        if (miss.cause == Cause::hovers) why = "it would have cost the pose to keep it down";
        if (miss.cause == Cause::in_ground) why = "it is in the ground";
        if (miss.cause == Cause::in_body) why = "it would have cost the pose to keep it out of the body";
        if (miss.cause == Cause::parts_from_body) why = "it would have cost the pose to keep it on the body";
        const char* mend = of_step ? "shorten the stride with a warp layer, or give \"contacts\""
                                   : "adjust the clip for this character with retarget.per_clip";
        report_misses({miss}, of_step ? FootRoll::kType : BodyContactLayer::kType, fmt::format("{}; {}", why, mend),
                      context, baked);
    }
}

/// `carried` says that the body's contacts are another character's. With `moved`, the gait's feet are goals.
Solved solve_contacts(const ContactLayers& layers, Gait gait, bool carried, bool moved, LayerContext& context,
                      BakedClip& baked) {
    const Character& character = context.character;
    Clip& clip = baked.clip;
    const bool plants = layers.feet != nullptr && gait.has_contacts();
    const bool on_ground = plants || (layers.body != nullptr && layers.body->ground);

    FootPlan feet{plants ? layers.feet : nullptr, plants || carried, moved};
    if (plants) feet.rolls = roll_feet(*layers.feet, clip.contacts.roll_share, gait);
    feet.phases = read_phases(gait);
    if (layers.feet != nullptr) store_footsteps(gait, feet.phases, character.leg_length, clip);
    if (!plants) clip.contacts.floor = body_floor(character, clip);
    feet.clearances = swing_clearances(plants ? layers.feet->clearance_m : 0, gait);
    if (on_ground) feet.placement = put_on_ground(layers.ground, feet.clearances, context, gait, clip);
    if (on_ground) turn_feet(character, gait, clip);
    if (layers.body != nullptr && layers.body->ground && carried)
        lay_palms(character, feet.placement.ground, baked.timeline, clip);

    const bool loops = (gait.loops || (carried && baked.timeline.rough_cycle)) && !feet.placement.ground.terrain;
    Problem problem = make_problem(character, clip, contact_samples(feet, gait, clip),
                                   loops ? baked.timeline.rough_cycle : std::nullopt);
    set_stiffness(layers, feet, gait.carried, problem);
    problem.terms.push_back(range_term(problem, clip));
    problem.terms.push_back(likeness_term(problem, clip, layers.body != nullptr && !feet.placement.is_uneven));
    // New ground and a new stride are met with the knees.
    if (on_ground && !moved && !feet.placement.is_uneven) problem.terms.push_back(straight_knee_term(problem, clip));
    // The gait is freed before the solve, which matters for hours of capture.
    const FeetInSolve stepping = on_ground ? add_foot_terms(feet, Gait(std::move(gait)), clip, problem) : FeetInSolve();
    if (on_ground) {
        hold_upright_trunk(layers.body != nullptr, stepping.resting, problem);
    } else {
        std::ranges::fill(problem.free, problem.freedoms.limb_groups(ChainKind::arm));
    }
    if (layers.body != nullptr) add_body_terms(*layers.body, carried, feet.placement.ground, stepping, clip, problem);
    return solve(problem, clip, context.spare_threads);
}

/// Planting can bring a foot to rest for longer than it was. So a clip's own footsteps are looked for again in the
/// result, until a solve changes next to nothing: that is what makes a second run change nothing.
Solved settle_footsteps(const ContactLayers& layers, const GaitHints& hints, Solved solved, LayerContext& context,
                        BakedClip& baked) {
    constexpr int kMostRounds = 4;
    constexpr double kSlight = 0.05;  // Of the last correction, in its tolerances.
    const Character& character = context.character;
    Clip& clip = baked.clip;
    for (int round = 1; round < kMostRounds && solved.largest > kSlight; ++round) {
        clip.contacts.has_footsteps = false;
        Gait gait = read_gait(character, clip, baked.timeline, hints);
        clip.contacts.has_footsteps = true;
        if (!gait.has_contacts()) break;
        add_stored_footsteps(clip.contacts, character.leg_length, gait);
        solved = solve_contacts(layers, std::move(gait), false, false, context, baked);
    }
    return solved;
}

/// A body with no legs has nothing to plant. Only its arms are solved, against its trunk and head.
void solve_legless(const ContactLayers& layers, LayerContext& context, BakedClip& baked) {
    if (layers.ground != nullptr && gives_ground(*layers.ground))
        context.notes.warn("{} has no legs, so it does not follow the ground", context.character.file);
    if (layers.body == nullptr || !baked.clip.contacts.has_body) return;
    const Character carrier = with_stand_in_legs(context.character);
    if (!shape_of(anatomical(carrier)).from_skin) return;
    BodyContactLayer arms = *layers.body;
    arms.ground.reset();
    LayerContext own{anatomical(carrier), context.source_clips, context.load, context.notes, {}, context.input};
    own.spare_threads = context.spare_threads;
    baked.clip = to_anatomy(carrier, std::move(baked.clip));
    apply_layer(ContactLayers{&arms}, own, baked);
    baked.clip = to_file_hierarchy(carrier, std::move(baked.clip));
}

}  // namespace

bool ContactLayers::add(const BodyContactLayer& layer) {
    if (body != nullptr || (feet != nullptr && !(is_full(feet->weight) && is_full(layer.weight)))) return false;
    body = &layer;
    if (layer.ground && (gives_ground(*layer.ground) || (ground == nullptr && layer.ground->velocity)))
        ground = &*layer.ground;
    return true;
}

bool ContactLayers::add(const FootRoll& layer) {
    if (feet != nullptr || (body != nullptr && !(is_full(body->weight) && is_full(layer.weight)))) return false;
    feet = &layer;
    if (gives_ground(layer.ground)) ground = &layer.ground;
    return true;
}

void apply_layer(const ContactLayers& given, LayerContext& context, BakedClip& baked) {
    const Character& character = context.character;
    Clip& clip = baked.clip;
    if (!character.rig.has_legs()) {
        solve_legless(given, context, baked);
        return;
    }
    ContactLayers layers = given;
    GaitHints hints = layers.feet != nullptr ? layers.feet->hints : GaitHints();
    if (!hints.ground_velocity && layers.ground != nullptr) hints.ground_velocity = layers.ground->velocity;
    const bool carried = clip.contacts.has_body;
    Gait gait = read_gait(character, clip, baked.timeline, hints);
    if (layers.body != nullptr) {
        if (!clip.contacts.has_footsteps) store_footsteps(gait, character.leg_length, clip);
        find_body_contacts(character, clip, baked.timeline);
        if (!clip.contacts.has_body) layers.body = nullptr;
    }
    if (layers.feet != nullptr && !gait.has_contacts()) {
        context.notes.detail("clip \"{}\": no foot is planted, so foot_roll leaves it alone", clip.name);
        store_footsteps(gait, character.leg_length, clip);
    }
    const bool plants = layers.feet != nullptr && gait.has_contacts();
    if (layers.body != nullptr || plants) {
        const Clip before = is_full(weight_of(layers)) ? Clip() : clip;
        const bool new_ground = layers.ground != nullptr && gives_ground(*layers.ground);
        const bool found_here = plants && !gait.carried && !new_ground;
        Solved solved = solve_contacts(layers, std::move(gait), carried, false, context, baked);
        if (found_here) solved = settle_footsteps(layers, hints, std::move(solved), context, baked);
        std::vector<Miss>& misses = solved.misses;
        if (!before.tracks.empty()) {
            blend_by_weight(character.skeleton, weight_of(layers), before, clip);
            for (Miss& miss : misses) miss.size *= value_at(weight_of(layers), clip.time(miss.frame));
        }
        report(layers, misses, context, baked);
        if (new_ground) baked.timeline = read_timeline(character, clip);
    }
    if (layers.feet != nullptr) baked.footsteps = list_footsteps(character, clip);
}

void move_steps(const FootRoll& settings, Gait gait, LayerContext& context, BakedClip& baked) {
    store_footsteps(gait, context.character.leg_length, baked.clip);
    const ContactLayers layers{nullptr, &settings};
    if (gait.has_contacts())
        report(layers, solve_contacts(layers, std::move(gait), false, true, context, baked).misses, context, baked);
    baked.footsteps = list_footsteps(context.character, baked.clip);
}

}  // namespace rigbake
