#include "rigbake/layers/edit/trim.hpp"

#include "rigbake/base/text.hpp"
#include "rigbake/layers/edit/growth.hpp"

namespace rigbake {
namespace {

TimeSpan resolve_range(const TrimRange& range, LayerContext& context, const Clip& clip) {
    // A time that was rounded in a config means the frame that it is nearly on.
    const auto seconds = [&](const std::optional<double>& time, const std::optional<int>& frame, double otherwise) {
        const double position = frame ? *frame : time.value_or(otherwise) * clip.fps;
        return (std::abs(position - std::round(position)) < 0.02 ? std::round(position) : position) / clip.fps;
    };
    const double start = seconds(range.start, range.start_frame, 0);
    const double asked = seconds(range.end, range.end_frame, clip.duration);
    const double end = std::min(asked, clip.duration);
    if (start > end || (start == end && clip.frames > 1)) {
        throw UsageError(
            fmt::format("{}: clip \"{}\" of {} has nothing from {:g} to {:g} s, as it lasts {:g} s; change the range, "
                        "or choose clips with \"clips\"",
                        range.place, clip.name, context.input, start, asked, clip.duration));
    }
    if (asked > clip.duration + 1 / clip.fps)
        context.notes.warn("clip \"{}\" ends at {:g} s, before the trim does at {:g} s", clip.name, clip.duration,
                           asked);
    return {start, end};
}

BakedClip cut_range(const TrimRange& range, TimeSpan span, LayerContext& context, const BakedClip& whole) {
    const Clip& clip = whole.clip;
    // Only the frames around the range are copied, so that many ranges of a long clip take linear time.
    const int first = std::max(static_cast<int>(clip.frame_at(span.start)) - 1, 0);
    const int last = std::min(static_cast<int>(clip.frame_at(span.end)) + 2, clip.frames - 1);
    const double skipped = span.start - clip.time(first);
    BakedClip part{resample(slice(clip, first, last - first + 1), clip.fps, span.end - span.start,
                            [&](double time) { return skipped + time; })};
    part.clip.name = replace_all(range.name, "{clip}", clip.name);
    if (part.clip.name != clip.name) part.clip.origin = -1;
    if (whole.footsteps) part.footsteps.emplace();
    part.source_clip = whole.source_clip;
    part.origins = whole.origins;
    part.misses = whole.misses;
    part.layers = whole.layers;
    reread_motion(context.character, part);
    return part;
}

}  // namespace

void note_frame_rate(const Trim& settings, const Clip& clip, const std::function<double()>& file_fps, Notes& notes) {
    const auto counts_frames = [](const TrimRange& range) { return range.start_frame || range.end_frame; };
    if (std::none_of(settings.ranges.begin(), settings.ranges.end(), counts_frames)) return;
    const double own = file_fps();
    if (std::abs(own - clip.fps) < 1e-6 * clip.fps) return;
    notes.note(
        "trim's frame numbers count at the output's {:g} fps, not at the {:g} fps of clip \"{}\" that inspect prints",
        clip.fps, own, clip.name);
}

void apply_layer(const Trim& settings, LayerContext& context, BakedClip& baked) {
    std::vector<BakedClip> parts;
    std::vector<TimeSpan> spans;
    double seconds = 0;
    for (const TrimRange& range : settings.ranges) {
        spans.push_back(resolve_range(range, context, baked.clip));
        seconds += spans.back().end - spans.back().start;
    }
    check_growth(Trim::kType, baked.clip, seconds * baked.clip.fps, context, "give fewer or shorter ranges");
    for (std::size_t i = 0; i < spans.size(); ++i)
        parts.push_back(cut_range(settings.ranges[i], spans[i], context, baked));
    if (!settings.keep_original) baked = std::move(parts.front());
    for (std::size_t i = settings.keep_original ? 0 : 1; i < parts.size(); ++i) {
        parts[i].clip.origin = -1;
        context.added.push_back(std::move(parts[i]));
    }
}

}  // namespace rigbake
