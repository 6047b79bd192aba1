#include "rigbake/layers/contact/body_terms.hpp"

#include "rigbake/analyse/body_reading.hpp"
#include "rigbake/body/shape/touches.hpp"
#include "rigbake/solve/terms/attitude.hpp"
#include "rigbake/solve/terms/collision.hpp"
#include "rigbake/solve/terms/grip.hpp"
#include "rigbake/solve/terms/seat.hpp"
#include "rigbake/solve/terms/self_touch.hpp"
#include "rigbake/solve/terms/still.hpp"

namespace rigbake {
namespace {

// The turn of a hand in the world that costs 1.
constexpr double kOnPalmTolerance = 1 * kDegree;
constexpr double kPlantedTolerance = 4 * kDegree;
constexpr double kTouchingTolerance = 12 * kDegree;

bool is_on_ground(const Contact& contact, Part part) {
    return contact.part == part && !contact.on && contact.height_legs == 0;
}

/// For each sample, from 0 to 1: how near it is to a footstep.
std::vector<double> nearness_to_steps(const Problem& problem, const FeetInSolve& feet) {
    constexpr double kNearStepS = 0.1;
    std::vector<double> near;
    near.reserve(problem.samples.size());
    for (const int f : problem.samples) near.push_back(feet.any_steps(f) ? 1 : 0);
    const bool loops = problem.cycle_turn.has_value();
    return upper_envelope(running_maximum(near, problem.samples_in(kNearStepS), loops),
                          problem.samples_in(kNearStepS / 2), loops);
}

void add_ground(const Ground& ground, const FeetInSolve& feet, const Clip& clip, Problem& problem) {
    const std::vector<double> near_step = nearness_to_steps(problem, feet);
    const double scale = shape_of(problem.character).scale;
    std::vector<double> widest_gaps(problem.samples.size(), HUGE_VAL);
    std::vector<PartOnGround> parts;
    for (const Part part : kBodyParts) {
        PartOnGround own{part,
                         touches_at(problem, clip.contacts, [&](const Contact& c) { return is_on_ground(c, part); })};
        const auto foot = std::ranges::find(feet.feet, part, &FootInSolve::part);
        const bool is_foot = foot != feet.feet.end();
        // A long arm swings through the ground. Lifted only out of it, its hand would scrape along.
        if (part.kind == PartKind::hand && !is_foot) own.clearance = kNearness.ground.full;
        for (int s = 0; s < problem.size(); ++s) {
            const int f = problem.samples[s];
            const bool plunges = !own.touches.empty() && own.touches[s].weight == 0 && own.touches[s].gap < 0;
            own.skipped.push_back(plunges || (is_foot && foot->cleared[f]));
            if (own.touches.empty()) continue;
            Touch& touch = own.touches[s];
            // Near its footsteps, a foot that touches the ground only grazes it, unless other parts rest there too.
            const double grazes = is_foot ? std::min<double>(1 - feet.resting[f], near_step[s]) : 0;
            if (!feet.any_steps(f)) widest_gaps[s] = std::min(widest_gaps[s], widest_gap(touch) + grazes * touch.doubt);
            touch.weight *= (is_foot && foot->stepping[f]) || grazes > 1 - 1e-6 ? 0 : static_cast<float>(1 - grazes);
        }
        // A shin leaves a terrain sideways, and not over it.
        const bool is_shin =
            part.kind == PartKind::shin || (part.kind == PartKind::forearm && problem.character.rig.quadruped);
        if (is_shin && ground.terrain) own.skipped.assign(problem.size(), true);
        parts.push_back(std::move(own));
    }
    // The lowest skin may be a swinging sole. Asked to be lower than it has to clear, it would drag the hips down.
    for (const FootInSolve& foot : feet.feet) {
        for (int s = 0; s < problem.size(); ++s)
            widest_gaps[s] = std::max(widest_gaps[s], foot.clearances[problem.samples[s]] / scale);
    }
    problem.terms.push_back(ground_term(problem, ground, std::move(parts), std::move(widest_gaps)));
    TouchTrack seats = touches_at(problem, clip.contacts, [](const Contact& contact) {
        return contact.part.kind == PartKind::hips && contact.height_legs != 0;
    });
    if (!seats.empty()) problem.terms.push_back(seat_term(problem, ground, std::move(seats)));
}

/// A planted hand turns about its wrist, or about its fingers once it rolls onto them. One that holds on turns about
/// its palm.
void add_planted_hand(const Ground& ground, Part hand, const Clip& clip, Problem& problem) {
    PoseBlock block(problem.character.skeleton, clip);
    ShapePose pose(problem.character, block);
    const PartShape& shape = pose.shape()[hand];
    std::vector<Stay> stays;
    for (const Contact& contact : clip.contacts.list) {
        if (contact.part != hand || contact.on || contact.touches.empty()) continue;
        for (int f = std::max(contact.frames.first, problem.frames().first); f < contact.frames.last; ++f) {
            const Touch& touch = contact.touches[f - contact.frames.first];
            if (!touch.still || !contact.touches[f + 1 - contact.frames.first].still) continue;
            stays.resize(clip.frames);
            Stay& stay = stays[f] = {shape.joint, Vec3f(0),
                                     touch.rides ? ground.velocity * (clip.time(f + 1) - clip.time(f)) : Vec3(0)};
            const double on_fingers = touch.place.y * (1 - touch.palm);
            if (contact.height_legs != 0) {
                stay = {shape.joint, shape.centre, Vec3f(0), false};
            } else if (on_fingers > 0) {
                // When the heel of the hand is this far above its lowest point, it turns about that point alone.
                constexpr double kRaisedHeelM = 0.04;
                pose.seek(f);
                const EndGaps ends = pose.lowest(hand, plane_under(problem, ground, pose, hand, clip.time(f)));
                const double raised = (ends[0].distance - nearer(ends).distance) / (kRaisedHeelM * pose.shape().scale);
                stay.point = inverse(pose.world(shape.joint)) * nearer(ends).point * (smooth_step(raised) * on_fingers);
            }
        }
    }
    if (!stays.empty()) problem.terms.push_back(still_term(problem, clip, shape.joint, std::move(stays)));
}

/// A hand that touches something stays turned to it while its arm bends.
void add_hand_attitude(const BodyContactLayer& settings, Part hand, const Clip& clip, Problem& problem) {
    std::vector<float> tolerances;
    for (const Contact& contact : clip.contacts.list) {
        const bool counts = contact.on ? settings.self : settings.ground.has_value();
        if (!counts || (contact.part != hand && (contact.on != hand || contact.part.kind != PartKind::hand))) continue;
        for (std::size_t i = 0; i < contact.touches.size(); ++i) {
            const Touch& touch = contact.touches[i];
            if (touch.weight <= 0) continue;
            const double tolerance =
                contact.on ? kTouchingTolerance
                           : blend(touch.still ? kPlantedTolerance : kTouchingTolerance, kOnPalmTolerance, touch.palm);
            tolerances.resize(clip.frames, HUGE_VALF);
            float& own = tolerances[contact.frames.first + i];
            own = std::min(own, static_cast<float>(tolerance / touch.weight));
        }
    }
    if (tolerances.empty()) return;
    problem.terms.push_back(
        attitude_term(problem, clip, shape_of(problem.character)[hand].joint, kLeft, [&](int frame) {
            return Attitude{tolerances[frame], tolerances[frame]};
        }));
}

void add_grips(const Clip& clip, Problem& problem) {
    const auto& [left, right] = problem.character.rig.sides;
    Grip grip{left.hand, right.hand};
    for (const Contact& contact : clip.contacts.list) {
        if (!contact.on || contact.on->kind != PartKind::hand) continue;
        for (std::size_t i = 0; i + 1 < contact.touches.size(); ++i) {
            if (!contact.touches[i].still || !contact.touches[i + 1].still) continue;
            grip.holds.resize(clip.frames, false);
            grip.holds[contact.frames.first + i] = true;
        }
    }
    if (!grip.holds.empty() && left.has_arm() && right.has_arm())
        problem.terms.push_back(grip_term(problem, clip, std::move(grip)));
}

}  // namespace

void add_body_terms(const BodyContactLayer& settings, bool carried, const Ground& ground, const FeetInSolve& feet,
                    const Clip& clip, Problem& problem) {
    const Character& character = problem.character;
    if (settings.ground) add_ground(ground, feet, clip, problem);
    for (const int side : {0, 1}) {
        const Part hand{PartKind::hand, side};
        if (character.rig.quadruped || !character.rig.sides.at(side).has_arm() || !shape_of(character)[hand].exists())
            continue;
        if (settings.ground) add_planted_hand(ground, hand, clip, problem);
        add_hand_attitude(settings, hand, clip, problem);
    }
    if (!settings.self || !carried) return;
    problem.terms.push_back(collision_term(problem, clip.contacts));
    problem.terms.push_back(self_touch_term(problem, clip.contacts));
    add_grips(clip, problem);
}

}  // namespace rigbake
