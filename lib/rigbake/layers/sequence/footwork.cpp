#include "rigbake/layers/sequence/footwork.hpp"

#include "rigbake/anim/pose.hpp"
#include "rigbake/layers/contact/contact_layers.hpp"
#include "rigbake/layers/sequence/inertia.hpp"
#include "rigbake/layers/sequence/match.hpp"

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

/// The frames over which a foot loses its level gap.
struct Release {
    Run frames;
    bool lifts = false;  ///< The new motion has it on the ground for some of them.
};

/// One foot's contacts about one join. `busy` is the frame until which another foot is taking a step.
Release plan_release(const Gait& gait, int join, int end, int blend_frames, const Inertia& shift, int& busy,
                     std::vector<Footfall>& contacts) {
    const int step = std::max(gait.frames_in(kStep.step_s), 2);
    const auto held =
        std::ranges::find_if(contacts, [&](const Footfall& own) { return own.first < join && own.last > join; });
    const bool is_held = held != contacts.end();
    if (is_held && glm::length(flattened(shift.gap)) > kStep.kept_m * gait.scale) {
        const Run frames{std::max(join + 1, busy), std::max(join + 1, busy) + step};
        if (frames.last <= end && frames.last + step / 2 < held->last) {
            Footfall landed = *held;
            landed.first = busy = frames.last;
            held->last = frames.first;
            held->slides_out = landed.slides_in = false;
            contacts.insert(held + 1, landed);
            return {frames, true};
        }
    }
    const int from = is_held ? held->last : join;
    Release release{{from, from + std::max(blend_frames, step)}};
    const auto next = std::ranges::find_if(contacts, [&](const Footfall& own) { return own.first >= from; });
    if (next == contacts.end() || next->first >= release.frames.last) return release;
    const double way = glm::length(shift.gap) + (is_held ? 0 : glm::length(shift.drift) * blend_frames / 2);
    const int needed = std::min(gait.frames_in(way / (kStep.speed * gait.scale)), release.frames.length() - 1);
    const int latest = next->first + static_cast<int>(kStep.late_share * next->length());
    const int landing = std::clamp(from + needed, next->first, latest);
    release = {{from, std::max(landing, from + 1)}, landing > next->first};
    if (release.lifts) next->slides_in = false;
    next->first = landing;
    busy = std::max(busy, landing);
    return release;
}

/// Adds a stretch to the path that a foot has been given so far.
void extend_path(const Gait& gait, const FootPath& next, int blend_frames, int& busy, std::vector<Footfall>& contacts,
                 FootPath& path) {
    const int join = static_cast<int>(path.balls.size()) - 1;
    const int count = static_cast<int>(next.balls.size());
    const Inertia shift = inertia_between<Vec3>(path.balls, next.balls);
    const Inertia turn = inertia_between<Quat>(path.rotations, next.rotations);
    const auto [frames, lifts] = plan_release(gait, join, join + count - 1, blend_frames, shift, busy, contacts);
    const bool is_free = frames.first == join;
    const int steps = frames.length() - 1;
    const Inertia level{flattened(shift.gap), is_free ? flattened(shift.drift) : Vec3(0)};
    const double highest = std::min(kStep.lift_m * gait.scale, glm::length(level.gap) / 2);
    const double lift = lifts ? std::max(highest - std::max(shift.gap.y, 0.0), 0.0) : 0;
    for (int f = 1; f < count; ++f) {
        const int since = join + f - frames.first;
        const double arc = std::sin(kPi * std::clamp(1.0 * since / steps, 0.0, 1.0));
        const int settles = is_free ? steps : blend_frames;
        path.balls.push_back(next.balls[f] + level.after(since, steps) +
                             kUp * (shift.after(f, settles).y + lift * arc * arc));
        path.rotations.push_back(changed_by(next.rotations[f], turn.after(f, settles)));
    }
}

}  // namespace

PlayedFeet read_played_feet(const Character& character, const Clip& played, int first) {
    PlayedFeet result{first, {}};
    Pose pose(character.skeleton, played);
    for (const Chain& leg : legs_of(character)) {
        FootPath& path = result.feet.emplace_back();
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
                std::vector<Footfall>& contacts = gait.feet[k].contacts;
                const auto spans_join = [&](const Footfall& own) { return own.first < join && own.last > join; };
                if (std::ssize(paths[k].balls) == join + 1 && std::ranges::any_of(contacts, spans_join) == stands)
                    extend_path(gait, stretches[s].feet[k], blend_frames, busy, contacts, paths[k]);
            }
        }
    }
    // The gait has the feet where blending each joint has left them.
    const PlayedFeet blended = read_played_feet(character, baked.clip, 0);
    for (std::size_t k = 0; k < paths.size(); ++k) {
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
        }
    }
    FootRoll planting;
    planting.heel_strike = planting.toe_off = 0;  // The feet roll as they did.
    move_steps(planting, std::move(gait), context, baked);
}

}  // namespace rigbake
