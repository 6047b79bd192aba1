#include "rigbake/layers/sequence/sequence.hpp"

#include "rigbake/analyse/body_contacts.hpp"
#include "rigbake/layers/edit/cycle.hpp"
#include "rigbake/layers/edit/growth.hpp"
#include "rigbake/layers/edit/move_body.hpp"
#include "rigbake/layers/sequence/footwork.hpp"
#include "rigbake/layers/sequence/match.hpp"
#include "rigbake/layers/sequence/splice.hpp"

namespace rigbake {
namespace {

/// Keeps what a take missed, at the time when the sequence first shows it.
void keep_misses(const Take& take, double start_s, double skipped_s, BakedClip& sequence) {
    for (MissedGoal miss : take.baked.misses) {
        miss.time = start_s + miss.time - skipped_s + (miss.time < skipped_s ? take.baked.clip.duration : 0);
        miss.source_time = miss.time;
        sequence.misses.push_back(std::move(miss));
    }
}

std::vector<Stretch> make_stretches(std::vector<Take>& takes, double fps, LayerContext& context) {
    for (Take& take : takes) prepare_for_joins(context, take);
    const bool touches = std::ranges::any_of(takes, [](const Take& take) { return take.baked.clip.contacts.has_body; });
    std::vector<Stretch> stretches;
    for (Take& take : takes) {
        if (touches) find_body_contacts(context.character, take.baked.clip, take.baked.timeline);
        stretches.insert(stretches.end(), take.loops() ? 1 : take.part->repeat,
                         make_stretch(context.character, take, fps));
    }
    return stretches;
}

/// A gait that ends the sequence ends in its own last pose, from which its loop can go on.
int last_frame_of(const Stretch& stretch, int entry) {
    const int asked = entry + stretch.steps;
    const double stride = stretch.take->stride_s * stretch.clip.fps;
    if (stride == 0) return asked;
    return std::clamp(static_cast<int>(std::lround(std::round(asked / stride) * stride)), entry + 1,
                      stretch.clip.frames - 1);
}

void play_in_turn(std::vector<Stretch> stretches, double blend_s, LayerContext& context, BakedClip& sequence) {
    const Character& character = context.character;
    std::vector<const Clip*> clips;
    clips.reserve(stretches.size());
    for (const Stretch& stretch : stretches) clips.push_back(&stretch.clip);
    const std::vector<int> carriers = find_carriers(character, clips, Cast::everyone);
    const double fps = stretches[0].clip.fps;
    const int blend_frames = std::max(static_cast<int>(std::lround(blend_s * fps)), 1);
    std::vector<PlayedFeet> feet;
    int entry = 0;
    for (std::size_t s = 0; s < stretches.size(); ++s) {
        const Stretch& stretch = stretches[s];
        Match match{last_frame_of(stretch, entry)};
        if (s + 1 < stretches.size()) {
            Stretch& next = stretches[s + 1];
            match = find_match(character, stretch, entry, next, blend_s);
            move_joints(character.skeleton, next.clip, carriers, [&](int /*frame*/) { return match.motion; });
            move_floor(next.clip.contacts.floor, match.motion);
            for (double& heading : next.headings) heading += heading_of(match.motion.basis * kForward);
        }
        Clip played = slice(stretch.clip, entry, match.exit - entry + 1);
        const int first = sequence.clip.frames - 1;
        feet.push_back(read_played_feet(character, played, first));
        if (s == 0 || stretches[s - 1].take != stretch.take)
            keep_misses(*stretch.take, first / fps, entry / fps, sequence);
        if (s == 0)
            sequence.clip = std::move(played);
        else
            splice(character, played, blend_frames, sequence.clip);
        entry = match.entry;
    }
    count_own_time(sequence.clip);
    if (character.rig.has_legs()) plant_through_joins(feet, blend_frames, context, sequence);
}

}  // namespace

void check_layer(const Sequence& settings, const std::string& place, LayerContext& context) {
    for (const SequencePart& part : settings.parts) {
        if (part.clip.file) static_cast<void>(resolve_clip(part.clip, context));
    }
    const Character& character = context.character;
    if (settings.parts.size() > 1 && !character.characters_in_file.empty()) {
        context.notes.warn(R"({}: joins are matched and planted only for the character whose hips are "{}")", place,
                           character.characters_in_file.front());
    }
}

BakedClip make_sequence(const Sequence& settings, const std::string& place, const std::vector<BakedClip>& clips,
                        LayerContext& context) {
    if (std::ranges::any_of(clips, [&](const BakedClip& baked) { return baked.clip.name == settings.name; })) {
        throw UsageError(fmt::format(R"({}/name: {} already has a clip "{}"; give the sequence another name)", place,
                                     context.input, settings.name));
    }
    BakedClip sequence;
    std::vector<Take> takes;
    double fps = 0;
    double seconds = 0;
    for (const SequencePart& part : settings.parts) {
        const BakedClip& own = takes.emplace_back(read_take(part, clips, context)).baked;
        fps = std::max(fps, own.clip.fps);
        seconds += own.clip.duration * part.repeat;
        for (const ClipOrigin& origin : own.origins) {
            if (std::ranges::count(sequence.origins, origin) == 0) sequence.origins.push_back(origin);
        }
    }
    Take& first = takes.front();
    check_growth(Sequence::kType, first.baked.clip, seconds * fps, context, "give fewer parts or repeats");
    Clip& clip = sequence.clip;
    if (takes.size() == 1 && (first.loops() || first.part->repeat == 1)) {
        // With no join, only a clip from another skeleton has anything to mend.
        if (first.part->clip.file) plant_take(context, first);
        clip = first.part->repeat > 1 ? play_cycle(context.character, first.baked.clip, 0, seconds, fps)
                                      : first.baked.clip;
        if (first.baked.footsteps) sequence.footsteps.emplace();
        keep_misses(first, 0, 0, sequence);
    } else {
        play_in_turn(make_stretches(takes, fps, context), settings.blend_s, context, sequence);
    }
    std::tie(clip.name, clip.origin, clip.start) = std::tuple(settings.name, -1, 0.0);
    count_own_time(clip);
    reread_motion(context.character, sequence);
    return sequence;
}

}  // namespace rigbake
