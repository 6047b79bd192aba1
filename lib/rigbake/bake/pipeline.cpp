#include "rigbake/bake/pipeline.hpp"

#include "rigbake/analyse/body_contacts.hpp"
#include "rigbake/bake/asked.hpp"
#include "rigbake/bake/clip_library.hpp"
#include "rigbake/bake/declared_springs.hpp"
#include "rigbake/bake/for_engine.hpp"
#include "rigbake/bake/judge.hpp"
#include "rigbake/bake/misses.hpp"
#include "rigbake/bake/retarget_clips.hpp"
#include "rigbake/bake/retarget_partner.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/body/hierarchy.hpp"
#include "rigbake/body/shape/shape.hpp"
#include "rigbake/quality/inherited_pop.hpp"
#include "rigbake/retarget/props.hpp"

namespace rigbake {
namespace {

bool changes_motion(const Pipeline& pipeline) {
    return pipeline.target || !pipeline.config.layers.empty();
}

/// A plain conversion adds no fault, so it is judged only for a report.
bool is_judged(const Pipeline& pipeline) {
    return pipeline.measures || changes_motion(pipeline);
}

/// Whether a layer may keep only a part of a clip, which is then compared with that part of its source.
bool may_cut(const Layer& layer) {
    const Loop* loop = std::get_if<Loop>(&layer.settings);
    return std::holds_alternative<Trim>(layer.settings) || (loop != nullptr && loop->find);
}

/// The selected clips are moved out of the asset, unless they will be compared with their bakes. One that is too long
/// to hold twice is judged now instead, into `verdicts`.
std::vector<BakedClip> select_clips(Subject& source, const Pipeline& pipeline, SpareThreads* spare,
                                    std::map<int, Verdict>& verdicts) {
    constexpr std::size_t kMostPosesCopied = 1'000'000;
    Asset& asset = source.asset;
    const bool is_needed_later = pipeline.measures || std::ranges::any_of(pipeline.config.layers, reads_other_clips) ||
                                 std::ranges::any_of(pipeline.config.layers, may_cut) || has_partner(pipeline, source);
    std::vector<BakedClip> selected;
    for (int i = 0; i < std::ssize(asset.clips); ++i) {
        Clip& clip = asset.clips[i];
        const auto matches = [&](const std::string& pattern) { return matches_pattern(pattern, clip.name); };
        if (!pipeline.clip_patterns.empty() &&
            std::none_of(pipeline.clip_patterns.begin(), pipeline.clip_patterns.end(), matches))
            continue;
        const bool copies =
            is_judged(pipeline) && (is_needed_later || clip.tracks.size() * clip.frames <= kMostPosesCopied);
        if (is_judged(pipeline) && !copies) {
            Judge judge = make_judge(pipeline.config, source.character, asset.path);
            judge.keeps_heights = false;
            judge.findings_only = true;
            verdicts[i] = judge_clip(judge, clip, {.spare_threads = spare});
        }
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
        find_body_contacts(source, clips[i].clip, read_source_timeline(source, clips[i].clip), spare);
    });
}

/// Retargets the clips if there is a target, and returns by source clip the performance that the layers are to keep.
std::vector<Performance> start_clips(const Pipeline& pipeline, const Subject& source, std::vector<BakedClip>& clips,
                                     SpareThreads* spare, Notes& notes) {
    const Config& config = pipeline.config;
    std::vector<Performance> performances(source.asset.clips.size());
    const auto read_performances = [&](const Character& character, bool after_transfer) {
        parallel_for(spare, changes_motion(pipeline) ? clips.size() : 0, [&](std::size_t i) {
            const Clip& clip = clips[i].clip;
            const bool changes =
                pipeline.target &&
                transfer_changes_poses(config.retarget.transfer, anatomical(source.character),
                                       anatomical(pipeline.target->character), clip.name, source.asset.path);
            if (changes == after_transfer) performances[clips[i].source_clip] = read_performance(character, clip);
        });
    };
    read_performances(source.character, false);
    if (pipeline.target) {
        find_source_contacts(config.layers, source.character, clips, spare);
        retarget_clips(config.retarget.transfer, source, *pipeline.target, fit_target(pipeline).joins, clips, spare,
                       notes);
        read_performances(anatomical(pipeline.target->character), true);
    }
    for (BakedClip& baked : clips) count_own_time(baked.clip);
    return performances;
}

/// The clips were sampled at another rate than their own, which the file is read again for if a trim counts frames.
void note_trim_rates(const std::vector<Layer>& layers, const Path& file, const std::vector<BakedClip>& clips,
                     const MotionLoader& load, Notes& notes) {
    for (const Layer& layer : layers) {
        const Trim* trim = std::get_if<Trim>(&layer.settings);
        for (const BakedClip& baked : clips) {
            if (trim == nullptr || !applies_to(layer, baked.clip, file)) continue;
            const auto file_fps = [&] { return load(file).clips.at(baked.source_clip).fps; };
            note_frame_rate(*trim, baked.clip, file_fps, notes);
        }
    }
}

/// Returns, for each layer, whether any clip matched it.
std::vector<bool> run_layers(const Pipeline& pipeline, const Subject& source, std::vector<BakedClip>& clips,
                             LayerContext& context, SpareThreads* spare) {
    const std::vector<Layer>& layers = pipeline.config.layers;
    const Path& file = source.asset.path;
    check_layers(layers, file, clips, context);
    for (BakedClip& baked : clips) {
        baked.timeline = read_timeline(context.character, baked.clip);
        if (baked.timeline.first > 0)
            context.notes.note("clip \"{}\" opens with a calibration frame, which is kept; source.skip_frames drops it",
                               baked.clip.name);
    }
    std::vector<bool> used;
    if (has_partner(pipeline, source)) used = retarget_partner(pipeline, source, clips, context, spare);
    const std::vector<bool> rest = apply_layers(std::span(layers).subspan(used.size()), file, clips, context, spare);
    used.insert(used.end(), rest.begin(), rest.end());
    return used;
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

/// Fills in each summary's `after`.
void judge_bakes(const Pipeline& pipeline, const Judge& judge, const std::vector<Performance>& performances,
                 SpareThreads* spare, BakedInput& made) {
    parallel_for(spare, made.clips.size(), [&](std::size_t i) {
        BakedClip& baked = made.clips[i];
        QualityHints hints{.spare_threads = spare};
        if (changes_motion(pipeline) && baked.source_clip >= 0) {
            hints.source = &performances[baked.source_clip];
            hints.asked = asked_changes(judge.character, baked.layers);
        }
        // Set aside, which spares the judge a copy of the clip.
        Contacts contacts = std::exchange(baked.clip.contacts, {});
        made.summaries[i].after = judge_clip(judge, baked.clip, hints);
        baked.clip.contacts = std::move(contacts);
    });
}

/// Fills in each summary's `before` and added faults. Without a report, a source is judged only on the kinds of fault
/// that its bakes have, if it is not among those `judged` already.
void judge_sources(const Pipeline& pipeline, const Subject& source, const Judge& after,
                   const std::map<int, Verdict>& judged, SpareThreads* spare, BakedInput& made) {
    using Stretch = std::array<int, 3>;  // A source clip, and its first and last frame.
    std::map<Stretch, std::vector<ClipSummary*>> bakes_of;
    for (std::size_t i = 0; i < made.clips.size(); ++i) {
        const BakedClip& baked = made.clips[i];
        ClipSummary& summary = made.summaries[i];
        if (judged.contains(baked.source_clip)) {
            summary.before = judged.at(baked.source_clip);
        } else if (baked.source_clip >= 0 && summary.after && (pipeline.measures || !summary.after->findings.empty())) {
            const Run frames = shown_frames(source.asset.clips[baked.source_clip], baked.clip);
            bakes_of[{baked.source_clip, frames.first, frames.last}].push_back(&summary);
        }
    }
    if (!bakes_of.empty()) {
        const SkinSeams seams = pipeline.target ? find_seams(anatomical(source.character)) : after.seams;
        const Judge before{pipeline.config, source.character, after.file, {}, seams, pipeline.measures};
        const std::vector<std::pair<Stretch, std::vector<ClipSummary*>>> work(bakes_of.begin(), bakes_of.end());
        parallel_for(spare, work.size(), [&](std::size_t k) {
            const auto& [stretch, summaries] = work[k];
            std::vector<Finding> findings;
            for (const ClipSummary* summary : summaries)
                findings.insert(findings.end(), summary->after->findings.begin(), summary->after->findings.end());
            QualityHints hints = pipeline.measures ? QualityHints() : hints_for_kinds_of(findings);
            hints.spare_threads = spare;
            const Clip& whole = source.asset.clips[stretch[0]];
            const int count = stretch[2] - stretch[1] + 1;
            const Verdict verdict = count == whole.frames ? judge_clip(before, whole, hints)
                                                          : judge_clip(before, slice(whole, stretch[1], count), hints);
            for (ClipSummary* summary : summaries) summary->before = verdict;
        });
    }
    for (std::size_t i = 0; i < made.clips.size(); ++i) {
        const BakedClip& baked = made.clips[i];
        ClipSummary& summary = made.summaries[i];
        if (summary.after) summary.added_faults = added_faults(summary.before.value_or(Verdict()), *summary.after);
        if (baked.source_clip < 0 || judged.contains(baked.source_clip)) continue;
        std::erase_if(summary.added_faults, [&](const Finding& fault) {
            return fault.kind == kind_of(Fault::pop).name &&
                   is_inherited_pop(fault, after.character, baked.clip, source.character,
                                    source.asset.clips[baked.source_clip],
                                    asked_changes(after.character, baked.layers).mirrors);
        });
    }
}

}  // namespace

const TargetFit& fit_target(const Pipeline& pipeline) {
    return pipeline.target_fit.get([&] {
        const Character& body = anatomical(pipeline.target->character);
        static_cast<void>(shape_of(body));
        return TargetFit{find_seams(body), find_skin_joins(body)};
    });
}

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
    prepare_source(source, config, pipeline.target != nullptr, notes);
    if (!pipeline.target) add_root_if_needed(source, config.source, config.layers, notes);
    if (!pipeline.target) add_root_to_name(config.output, config.source, source, notes);
    std::vector<std::string> takes;
    for (const Clip& clip : source.asset.clips) takes.push_back(clip.name);
    std::map<int, Verdict> judged;
    BakedInput made{select_clips(source, pipeline, spare, judged), {}, {}};
    std::vector<BakedClip>& clips = made.clips;
    const Subject& subject = pipeline.target ? *pipeline.target : source;
    std::vector<Clip> retargeted;  // What layers may refer to by name, in place of the source's own clips.
    const std::vector<Performance> performances = start_clips(pipeline, source, clips, spare, notes);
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
    if (config.source.read.fps) note_trim_rates(config.layers, file, clips, load, notes);
    LayerContext context{body,           pipeline.target || rehangs ? retargeted : source.asset.clips, load, notes, {},
                         path_text(file)};
    ClipLibrary library(pipeline, source, load);
    context.borrow = [&](const ClipRef& reference, Notes& said) { return library.borrow(reference, said); };
    const SpringRig springs = read_declared_springs(subject, config.layers);
    context.springs = &springs;
    std::map<int, std::vector<HeldProp>> held;  // By source clip.
    for (std::size_t i = 0; pipeline.target && i < clips.size(); ++i)
        held[clips[i].source_clip] = find_held_props(body, clips[i].clip);
    made.layers_used = run_layers(pipeline, source, clips, context, spare);
    for (BakedClip& baked : clips) keep_props_in_hands(body, held[baked.source_clip], baked.clip);

    parallel_for(spare, clips.size(), [&](std::size_t i) { finish_clip(pipeline, body, file, clips[i]); });
    for (BakedClip& baked : clips) {
        settle_misses(config.check, body, file, baked, notes);
        made.summaries.push_back(summarise(baked));
    }
    if (is_judged(pipeline)) {
        const Judge judge{config,
                          body,
                          file,
                          load,
                          pipeline.target ? fit_target(pipeline).seams : find_seams(anatomical(body)),
                          pipeline.measures,
                          !pipeline.measures};
        judge_bakes(pipeline, judge, performances, spare, made);
        for (std::size_t i = 0; i < clips.size(); ++i) {
            ClipSummary& summary = made.summaries[i];
            if (!clips[i].origins.empty() && summary.after && (pipeline.measures || !summary.after->findings.empty()))
                summary.before = library.judge(clips[i].origins);
        }
        judge_sources(pipeline, source, judge, judged, spare, made);
    }
    parallel_for(spare, rehangs ? clips.size() : 0, [&](std::size_t i) {
        clips[i].clip = to_file_hierarchy(subject.character, std::move(clips[i].clip));
    });
    if (config.output.engine) name_for_engine(config, file, takes, clips);
    return made;
}

}  // namespace rigbake
