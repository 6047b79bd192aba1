#include "rigbake/bake/pipeline.hpp"

#include "rigbake/analyse/body_contacts.hpp"
#include "rigbake/bake/for_engine.hpp"
#include "rigbake/bake/retarget_clips.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/body/hierarchy.hpp"

namespace rigbake {
namespace {

/// The selected clips are moved out of the asset, unless something will read them as they were.
std::vector<BakedClip> select_clips(Asset& asset, const Pipeline& pipeline) {
    const bool copies = pipeline.keeps_source_clips ||
                        std::any_of(pipeline.config.layers.begin(), pipeline.config.layers.end(), reads_other_clips);
    std::vector<BakedClip> selected;
    for (int i = 0; i < std::ssize(asset.clips); ++i) {
        Clip& clip = asset.clips[i];
        const auto matches = [&](const std::string& pattern) { return matches_pattern(pattern, clip.name); };
        if (!pipeline.clip_patterns.empty() &&
            std::none_of(pipeline.clip_patterns.begin(), pipeline.clip_patterns.end(), matches))
            continue;
        selected.emplace_back().clip = copies ? Clip(clip) : std::move(clip);
        selected.back().source_clip = i;
    }
    return selected;
}

/// What the body touches is read from the source, for retargeting to carry.
void find_source_contacts(const std::vector<Layer>& layers, const Character& source, std::vector<BakedClip>& clips,
                          SpareThreads* spare) {
    const auto needs_them = [](const Layer& layer) { return std::holds_alternative<BodyContactLayer>(layer.settings); };
    parallel_for(spare, std::any_of(layers.begin(), layers.end(), needs_them) ? clips.size() : 0, [&](std::size_t i) {
        find_body_contacts(source, clips[i].clip, read_timeline(source, clips[i].clip));
    });
}

/// Returns, for each layer, whether any clip matched it.
std::vector<bool> run_layers(const std::vector<Layer>& layers, const Path& file, std::vector<BakedClip>& clips,
                             LayerContext& context, SpareThreads* spare) {
    check_layers(layers, file, clips, context);
    if (clips.empty() && !layers.empty()) context.notes.warn("it has no clips, so there is nothing to bake");
    for (BakedClip& baked : clips) {
        baked.timeline = read_timeline(context.character, baked.clip);
        if (baked.timeline.first > 0)
            context.notes.note("clip \"{}\" opens with a calibration frame, which is kept; source.skip_frames drops it",
                               baked.clip.name);
    }
    return apply_layers(layers, file, clips, context, spare);
}

void finish_clip(const Pipeline& pipeline, const Character& character, const Path& file, BakedClip& baked) {
    Clip& clip = baked.clip;
    if (pipeline.config.output.whole_frames) fit_to_whole_frames(character, pipeline.config.source.read.fps, baked);
    if (pipeline.target) follow_with_ik_joints(character, clip);
    tidy_channels(clip);
    const std::string place = find_non_finite(character.skeleton, clip);
    if (!place.empty())
        fail("{}: clip \"{}\", {}: baking gave no finite pose; look for a zero scale above it", path_text(file),
             clip.name, place);
}

}  // namespace

std::vector<bool> patterns_used(const std::vector<std::string>& patterns, const std::vector<Clip>& clips) {
    std::vector<bool> used;
    used.reserve(patterns.size());
    for (const std::string& pattern : patterns) {
        used.push_back(std::any_of(clips.begin(), clips.end(),
                                   [&](const Clip& clip) { return matches_pattern(pattern, clip.name); }));
    }
    return used;
}

BakedInput run_pipeline(const Pipeline& pipeline, Subject& source, const MotionLoader& load, SpareThreads* spare,
                        Notes& notes) {
    const Config& config = pipeline.config;
    const Path& file = source.asset.path;
    if (pipeline.target) stand_for_retargeting(source, config.source, notes);
    if (!pipeline.target) add_root_if_needed(source, config.source, config.layers, notes);
    if (!pipeline.target) add_root_to_name(config.output, config.source, source, notes);
    std::vector<std::string> takes;
    for (const Clip& clip : source.asset.clips) takes.push_back(clip.name);
    BakedInput made{select_clips(source.asset, pipeline), {}, {}};
    std::vector<BakedClip>& clips = made.clips;
    std::vector<std::optional<Verdict>> before(source.asset.clips.size());
    parallel_for(spare, pipeline.measures ? clips.size() : 0, [&](std::size_t i) {
        before[clips[i].source_clip] = check_clip(config.check, source.character, clips[i].clip, file);
    });

    const Subject& subject = pipeline.target ? *pipeline.target : source;
    std::vector<Clip> retargeted;  // What layers may refer to by name, in place of the source's own clips.
    if (pipeline.target) find_source_contacts(config.layers, source.character, clips, spare);
    if (pipeline.target) retarget_clips(config.retarget.transfer, source, subject, clips, spare, notes);
    if (pipeline.target && std::any_of(config.layers.begin(), config.layers.end(), reads_other_clips)) {
        for (const BakedClip& baked : clips) retargeted.push_back(baked.clip);
        for (const Clip& clip : subject.asset.clips) retargeted.push_back(to_anatomy(subject.character, clip));
    }
    // Layers work on the anatomical skeleton. A plain conversion leaves the file's tracks as they are.
    const bool rehangs = subject.character.file_hierarchy && (pipeline.target || !config.layers.empty());
    const Character& body = rehangs ? anatomical(subject.character) : subject.character;
    if (rehangs && !pipeline.target) {
        for (BakedClip& baked : clips) baked.clip = to_anatomy(subject.character, std::move(baked.clip));
        if (std::any_of(config.layers.begin(), config.layers.end(), reads_other_clips)) {
            for (const Clip& clip : source.asset.clips) retargeted.push_back(to_anatomy(subject.character, clip));
        }
    }
    LayerContext context{body, pipeline.target || rehangs ? retargeted : source.asset.clips, load, notes, {}};
    made.layers_used = run_layers(config.layers, file, clips, context, spare);

    made.summaries.resize(clips.size());
    parallel_for(spare, clips.size(), [&](std::size_t i) {
        finish_clip(pipeline, body, file, clips[i]);
        ClipSummary& summary = made.summaries[i] = summarise(clips[i]);
        if (clips[i].source_clip >= 0) summary.before = before[clips[i].source_clip];
        if (pipeline.measures) summary.after = check_clip(config.check, body, clips[i].clip, file);
        if (rehangs) clips[i].clip = to_file_hierarchy(subject.character, std::move(clips[i].clip));
    });
    if (config.output.engine) name_for_engine(config, file, takes, clips);
    return made;
}

}  // namespace rigbake
