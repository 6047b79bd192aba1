#include "rigbake/bake/pipeline.hpp"

#include "rigbake/bake/for_engine.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/io/gltf/vrm.hpp"
#include "rigbake/retarget/morphs.hpp"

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

/// Replaces each clip by the same motion on the target.
void retarget_clips(const TransferSettings& settings, const Subject& from, const Subject& onto,
                    std::vector<BakedClip>& clips, SpareThreads* spare, Notes& notes) {
    const Character& source = from.character;
    const Character& target = onto.character;
    check_transfer(settings, source, target);
    const bool has_morphs = std::any_of(clips.begin(), clips.end(), [](const BakedClip& baked) {
        return std::any_of(baked.clip.curves.begin(), baked.clip.curves.end(),
                           [](const Curve& curve) { return curve.morph_joint != kNoJoint; });
    });
    Notes ignored;  // Only the morphs' names are used.
    const Model source_model = has_morphs ? read_model(from.asset, ModelParts::everything, ignored) : Model();
    const Model target_model = has_morphs ? read_model(onto.asset, ModelParts::everything, ignored) : Model();
    std::vector<std::string> lost;
    for (BakedClip& baked : clips) {
        // VRM expressions and gaze mean the same on any character; the writer finds what they drive.
        std::vector<Curve>& curves = baked.clip.curves;
        const auto others = std::stable_partition(curves.begin(), curves.end(), gltf::is_vrm_curve);
        const std::vector<Curve> morphs =
            carry_morphs({others, curves.end()}, source_model, target_model, target.skeleton, lost);
        curves.insert(curves.erase(others, curves.end()), morphs.begin(), morphs.end());
    }
    parallel_for(spare, clips.size(), [&](std::size_t i) {
        Clip retargeted = retarget(settings, source, clips[i].clip, target);
        retargeted.curves = std::move(clips[i].clip.curves);
        clips[i].clip = std::move(retargeted);
    });
    if (!lost.empty())
        notes.warn("these curves drive nothing on the target, and are not retargeted: {}", quoted_list(lost, 6));
    for (const Character* character : {&source, &target}) {
        const Rig& rig = character->rig;
        if (std::min({rig.head, rig.sides[0].upper_arm, rig.sides[1].upper_arm}) != kNoJoint) continue;
        notes.warn(
            "the head or an arm of {} was not found, so its motion is not carried; `rigbake init` writes the roles to "
            "fill in",
            character->file);
    }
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
    if (pipeline.target) retarget_clips(config.retarget.transfer, source, subject, clips, spare, notes);
    if (pipeline.target && std::any_of(config.layers.begin(), config.layers.end(), reads_other_clips)) {
        for (const BakedClip& baked : clips) retargeted.push_back(baked.clip);
        retargeted.insert(retargeted.end(), subject.asset.clips.begin(), subject.asset.clips.end());
    }
    LayerContext context{subject.character, pipeline.target ? retargeted : source.asset.clips, load, notes, {}};
    made.layers_used = run_layers(config.layers, file, clips, context, spare);

    made.summaries.resize(clips.size());
    parallel_for(spare, clips.size(), [&](std::size_t i) {
        finish_clip(pipeline, subject.character, file, clips[i]);
        ClipSummary& summary = made.summaries[i] = summarise(clips[i]);
        if (clips[i].source_clip >= 0) summary.before = before[clips[i].source_clip];
        if (pipeline.measures) summary.after = check_clip(config.check, subject.character, clips[i].clip, file);
    });
    if (config.output.engine) name_for_engine(config, file, takes, clips);
    return made;
}

}  // namespace rigbake
