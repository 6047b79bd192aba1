#include "rigbake/layers/sequence/footwork.hpp"

#include "rigbake/anim/pose.hpp"
#include "rigbake/layers/contact/contact_layers.hpp"
#include "rigbake/layers/sequence/inertia.hpp"
#include "rigbake/layers/sequence/match.hpp"
#include "rigbake/solve/reach.hpp"

namespace rigbake {
namespace {

/// Lengths and speeds are for a standard leg.
struct StepRules {
    double kept_m = 0.03;         ///< A foot that stands this near to its new place stays where it is.
    double step_s = 0.35;         ///< Otherwise it takes a step that lasts this long,
    double lift_m = 0.05;         ///< and goes this high, if it is no shorter than twice that.
    double speed = 1;             ///< A foot in the air makes up its gap about this fast,
    double late_share = 1.0 / 3;  ///< and for that may land later, by up to this share of the contact.
};
constexpr StepRules kStep;

/// A foot at a join.
struct Handover {
    int join = 0;
    int end = 0;           ///< Of the stretch after it.
    double misplaced = 0;  ///< Metres by which its sole is off its new place,
    double way = 0;        ///< and that it has to make up if it is in the air.
};

/// The frames over which a foot goes to its new place, for which its contacts are changed. `busy` is the frame until
/// which another foot is taking a step.
Run plan_release(const Gait& gait, const Handover& at, int blend_frames, int& busy, std::vector<Footfall>& contacts) {
    const int step = std::max(gait.frames_in(kStep.step_s), 2);
    const auto held =
        std::ranges::find_if(contacts, [&](const Footfall& own) { return own.first < at.join && own.last > at.join; });
    const bool is_held = held != contacts.end();
    if (is_held && at.misplaced > kStep.kept_m * gait.scale) {
        const Run frames{std::max(at.join + 1, busy), std::max(at.join + 1, busy) + step};
        if (frames.last <= at.end && frames.last + step / 2 < held->last) {
            Footfall landed = *held;
            landed.first = busy = frames.last;
            held->last = frames.first;
            held->slides_out = landed.slides_in = false;
            contacts.insert(held + 1, landed);
            return frames;
        }
    }
    const int from = is_held ? held->last : at.join;
    const int longest = std::max(blend_frames, step);
    const auto next = std::ranges::find_if(contacts, [&](const Footfall& own) { return own.first >= from; });
    if (next == contacts.end() || next->first >= from + longest) return {from, from + longest};
    const int needed =
        std::min(gait.frames_in((is_held ? at.misplaced : at.way) / (kStep.speed * gait.scale)), longest);
    const int latest = next->first + static_cast<int>(kStep.late_share * next->length());
    const int landing = std::clamp(from + needed, next->first, latest);
    if (landing > next->first) next->slides_in = false;
    next->first = landing;
    if (!is_held) busy = std::max(busy, landing);
    return {from, std::max(landing, from + 1)};
}

/// Adds a stretch to the path that a foot has been given so far. It neither slides nor swivels until it is released.
void extend_path(const Gait& gait, const FootPath& next, int blend_frames, int& busy, FootMotion& foot,
                 FootPath& path) {
    const int join = static_cast<int>(path.balls.size()) - 1;
    const int count = static_cast<int>(next.balls.size());
    const Inertia shift = inertia_between<Vec3>(path.balls, next.balls);
    Inertia tilt = inertia_between<Quat>(path.rotations, next.rotations);
    const double yaw = yaw_of(from_axis_angle(tilt.gap));
    tilt.gap = to_axis_angle(yaw_rotation(-yaw) * from_axis_angle(tilt.gap));
    tilt.drift = yaw_rotation(-yaw) * tilt.drift;
    const double swivel = std::abs(yaw) * (foot.shape.ball.z - foot.shape.heel.z) / 2;
    const Handover at{join, join + count - 1, glm::length(flattened(shift.gap)) + swivel,
                      glm::length(shift.gap) + swivel + glm::length(shift.drift) * blend_frames / 2};
    const Run frames = plan_release(gait, at, blend_frames, busy, foot.contacts);
    const bool is_free = frames.first == join;
    const int steps = frames.length() - 1;
    const Inertia level{flattened(shift.gap), is_free ? flattened(shift.drift) : Vec3(0)};
    // It is lifted by as much as the two motions do not lift it.
    const double middle = next.balls[std::min((frames.first + frames.last) / 2 - join, count - 1)].y;
    const double raised = middle - std::ranges::min(next.balls, {}, [](const Vec3& ball) { return ball.y; }).y +
                          (is_free ? std::max(shift.gap.y, 0.0) : 0);
    const double lift = std::max(std::min(kStep.lift_m * gait.scale, at.misplaced / 2) - raised, 0.0);
    for (int f = 1; f < count; ++f) {
        const int since = join + f - frames.first;
        const double share = std::clamp(1.0 * since / steps, 0.0, 1.0);
        path.lifts.push_back(lift * std::pow(std::sin(kPi * share), 2));
        path.balls.push_back(next.balls[f] + level.after(since, steps) +
                             kUp * (shift.after(f, is_free ? steps : blend_frames).y + path.lifts.back()));
        path.rotations.push_back(yaw_rotation(yaw * (1 - smooth_step(share))) *
                                 changed_by(next.rotations[f], tilt.after(f, blend_frames)));
    }
}

}  // namespace

PlayedFeet read_played_feet(const Character& character, const Clip& played, int first) {
    PlayedFeet result{first, {}};
    Pose pose(character.skeleton, played);
    for (const Chain& leg : legs_of(character)) {
        FootPath& path = result.feet.emplace_back();
        path.lifts.assign(played.frames, 0);
        for (int f = 0; f < played.frames; ++f) {
            pose.seek(f);
            path.balls.push_back(pose.position(ball_of(leg)));
            path.rotations.push_back(pose.rotation(leg.joints.back()));
        }
    }
    return result;
}

void plant_through_joins(const std::vector<PlayedFeet>& stretches, int blend_frames, LayerContext& context,
                         BakedClip& baked) {
    const Character& character = context.character;
    Gait gait = read_gait(character, baked.clip, {});
    std::vector<FootPath> paths = stretches[0].feet;
    for (std::size_t s = 1; s < stretches.size(); ++s) {
        // Feet that are in the air land before any other is lifted.
        const int join = stretches[s].first;
        int busy = join;
        for (const bool stands : {false, true}) {
            for (std::size_t k = 0; k < paths.size(); ++k) {
                const std::vector<Footfall>& contacts = gait.feet[k].contacts;
                const auto spans_join = [&](const Footfall& own) { return own.first < join && own.last > join; };
                if (std::ssize(paths[k].balls) == join + 1 && std::ranges::any_of(contacts, spans_join) == stands)
                    extend_path(gait, stretches[s].feet[k], blend_frames, busy, gait.feet[k], paths[k]);
            }
        }
    }
    // The gait has the feet where blending each joint has left them.
    const PlayedFeet blended = read_played_feet(character, baked.clip, 0);
    const std::vector<Chain> legs = legs_of(character);
    const Run frames{0, baked.clip.frames - 1};
    for (std::size_t k = 0; k < paths.size(); ++k) {
        // The solve spares a knee, and would take a step with the foot hardly lifted. So it starts from a bent leg.
        LimbGoals leg = animated_goals(character.skeleton, baked.clip, limb_of(character, baked.clip, legs[k]), frames);
        const bool has_toes = gait.feet[k].shape.has_toes;
        for (int f = 0; f < gait.size(); ++f) {
            FootPose& pose = gait.feet[k].poses[f];
            const Quat turn = paths[k].rotations[f] * glm::conjugate(blended.feet[k].rotations[f]);
            const Vec3 marked = has_toes ? pose.ball : pose.ankle;
            const Vec3 wanted = marked + paths[k].balls[f] - blended.feet[k].balls[f];
            pose.ankle = wanted + turn * (pose.ankle - marked);
            pose.ball = wanted + turn * (pose.ball - marked);
            pose.foot = turn * pose.foot;
            pose.toes = turn * pose.toes;
            pose.sole_depth.reset();
            leg.goals[f].position.y += paths[k].lifts[f];
        }
        reach_goals(character, baked.clip, frames, leg);
    }
    FootRoll planting;
    planting.heel_strike = planting.toe_off = 0;  // The feet roll as they did.
    move_steps(planting, std::move(gait), context, baked);
}

}  // namespace rigbake
