#include "rigbake/layers/edit/trim.hpp"

#include "rigbake/base/text.hpp"

namespace rigbake {
namespace {

TrimRange read_range(const Field& field) {
    TrimRange range;
    range.place = field.place();
    assign(field["name"].text(), range.name);
    range.start = field["start"].number({0, 1e9});
    range.end = field["end"].number({0, 1e9});
    range.start_frame = field["start_frame"].integer({0, 1e9});
    range.end_frame = field["end_frame"].integer({0, 1e9});
    if ((range.start && range.start_frame) || (range.end && range.end_frame))
        field.error("an end is given both in seconds and in frames; keep one");
    if ((range.start && range.end && *range.end <= *range.start) ||
        (range.start_frame && range.end_frame && *range.end_frame <= *range.start_frame)) {
        field.error("it ends before it starts; give an end after the start");
    }
    return range;
}

BakedClip cut_range(const TrimRange& range, LayerContext& context, const BakedClip& whole) {
    const Clip& clip = whole.clip;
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
                        range.place, clip.name, context.character.file, start, asked, clip.duration));
    }
    if (asked > clip.duration + 1 / clip.fps)
        context.notes.warn("clip \"{}\" ends at {:g} s, before the trim does at {:g} s", clip.name, clip.duration,
                           asked);
    BakedClip part{resample(clip, clip.fps, end - start, [&](double time) { return start + time; })};
    part.clip.name = replace_all(range.name, "{clip}", clip.name);
    if (part.clip.name != clip.name) part.clip.origin = -1;
    part.footsteps = whole.footsteps;
    part.source_clip = whole.source_clip;
    reread_motion(context.character, part);
    return part;
}

}  // namespace

void read_settings(const Field& field, Trim& settings) {
    assign(field["keep_original"].flag(), settings.keep_original);
    const TrimRange own = read_range(field);
    const bool has_own = own.start || own.end || own.start_frame || own.end_frame;
    for (const Field& item : field["ranges"].items()) {
        static_cast<void>(item["name"].required("the sub-clip's name"));
        const TrimRange range = read_range(item);
        if (std::any_of(settings.ranges.begin(), settings.ranges.end(),
                        [&](const TrimRange& other) { return other.name == range.name; }) &&
            item.has("name")) {
            item["name"].error("another range has this name; give each its own");
        }
        settings.ranges.push_back(range);
    }
    if (has_own != settings.ranges.empty()) field.error("give either \"start\" and \"end\", or a list of \"ranges\"");
    if (has_own) settings.ranges.push_back(own);
}

void apply_layer(const Trim& settings, LayerContext& context, BakedClip& baked) {
    std::vector<BakedClip> parts;
    for (const TrimRange& range : settings.ranges) parts.push_back(cut_range(range, context, baked));
    if (!settings.keep_original) baked = std::move(parts.front());
    for (std::size_t i = settings.keep_original ? 0 : 1; i < parts.size(); ++i) {
        parts[i].clip.origin = -1;
        context.added.push_back(std::move(parts[i]));
    }
}

}  // namespace rigbake
