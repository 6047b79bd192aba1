#include "rigbake/bake/bake.hpp"

#include <nlohmann/json.hpp>

#include "rigbake/bake/output.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/retarget/morphs.hpp"

namespace rigbake {
namespace {

/// The selected clips are moved out of the asset, unless something will read them as they were.
std::vector<BakedClip> select_clips(Asset& asset, const BakeRun& run) {
    const bool copies =
        run.make_page || std::any_of(run.config.layers.begin(), run.config.layers.end(), reads_other_clips);
    std::vector<BakedClip> selected;
    for (int i = 0; i < std::ssize(asset.clips); ++i) {
        Clip& clip = asset.clips[i];
        const auto matches = [&](const std::string& pattern) { return matches_pattern(pattern, clip.name); };
        if (!run.clip_patterns.empty() && std::none_of(run.clip_patterns.begin(), run.clip_patterns.end(), matches))
            continue;
        selected.emplace_back().clip = copies ? Clip(clip) : std::move(clip);
        selected.back().source_clip = i;
    }
    return selected;
}

/// Replaces each clip by the same motion on the target.
void retarget_clips(const Subject& from, BakeRun& run, const Subject& onto, std::vector<BakedClip>& clips,
                    Notes& notes) {
    const TransferSettings& settings = run.config.retarget.transfer;
    const Character& source = from.character;
    const Character& target = onto.character;
    check_transfer(settings, source, target);
    const bool has_morphs = std::any_of(clips.begin(), clips.end(), [](const BakedClip& baked) {
        return std::any_of(baked.clip.curves.begin(), baked.clip.curves.end(),
                           [](const Curve& curve) { return curve.morph_joint != kNoJoint; });
    });
    Notes unsaid;  // Only the morphs' names are used.
    const Model source_model = has_morphs ? read_model(from.asset, ModelParts::everything, unsaid) : Model();
    const Model target_model = has_morphs ? read_model(onto.asset, ModelParts::everything, unsaid) : Model();
    std::vector<std::string> lost;
    for (BakedClip& baked : clips)
        baked.clip.curves = carry_morphs(baked.clip.curves, source_model, target_model, target.skeleton, lost);
    parallel_for(&run.spare_threads, clips.size(), [&](std::size_t i) {
        Retargeted retargeted = retarget(settings, source, clips[i].clip, target);
        retargeted.clip.curves = std::move(clips[i].clip.curves);
        clips[i].clip = std::move(retargeted.clip);
        clips[i].inherited_feet = std::move(retargeted.feet);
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

/// `source_clips` are those that layers may refer to by name.
void run_layers(const Character& character, const std::vector<Clip>& source_clips, BakeRun& run,
                std::vector<BakedClip>& clips, FileResult& result) {
    const Config& config = run.config;
    const Path& file = result.job.input;
    MotionFiles motions(config.source.read);
    LayerContext context{character, source_clips, std::ref(motions), result.notes, {}};
    check_layers(config.layers, file, clips, context);
    if (clips.empty() && !config.layers.empty()) result.notes.warn("it has no clips, so there is nothing to bake");
    for (BakedClip& baked : clips) {
        baked.timeline = read_timeline(character, baked.clip);
        if (baked.timeline.first > 0)
            result.notes.note("clip \"{}\" opens with a calibration frame, which is kept; source.skip_frames drops it",
                              baked.clip.name);
    }
    result.layers_used = apply_layers(config.layers, file, clips, context, &run.spare_threads);
    result.notes.append(motions.notes());
    parallel_for(&run.spare_threads, clips.size(), [&](std::size_t i) {
        Clip& clip = clips[i].clip;
        if (run.target) follow_with_ik_joints(character, clip);
        tidy_channels(clip);
        const std::string place = find_non_finite(character.skeleton, clip);
        if (!place.empty())
            fail("{}: clip \"{}\", {}: baking gave no finite pose; look for a zero scale above it", path_text(file),
                 clip.name, place);
    });
}

std::string no_match_error(const Path& file, const std::vector<std::string>& patterns, const std::vector<Clip>& clips) {
    std::vector<std::string> names;
    for (const Clip& clip : clips) names.push_back(clip.name);
    const std::string suggestion = did_you_mean(patterns[0], names);
    return fmt::format(
        "{}: no clip matches --clip {}{}", path_text(file), quoted_list(patterns),
        !suggestion.empty() ? suggestion : (names.empty() ? "; it has none" : "; it has " + quoted_list(names, 8)));
}

/// Reads an input into `source`, and gives its clips as they will be written.
Contribution bake_clips(BakeRun& run, Subject& source, FileResult& result) {
    const Config& config = run.config;
    const Path& file = result.job.input;
    Asset& asset = source.asset = read_source(file, config.source, result.notes);
    // A plain conversion has no use for roles, so doubts about them are not worth a warning.
    Notes unsaid;
    const bool converts = config.layers.empty() && !config.source.height_m && !run.target;
    source.character = characterise_asset(asset, config.source, converts ? unsaid : result.notes);
    if (!run.target) add_root_if_needed(source, config.source, config.layers, result.notes);
    Contribution made{select_clips(asset, run), &result, {}};
    std::vector<BakedClip>& clips = made.clips;
    if (clips.empty() && !run.clip_patterns.empty()) {
        result.unmatched = true;
        result.error = no_match_error(file, run.clip_patterns, asset.clips);
        return made;
    }
    std::vector<std::optional<Verdict>> before(asset.clips.size());
    parallel_for(&run.spare_threads, run.measures ? clips.size() : 0, [&](std::size_t i) {
        before[clips[i].source_clip] = check_clip(config.check, source.character, clips[i].clip, file);
    });
    const Subject& subject = run.target ? *run.target : source;
    std::vector<Clip> retargeted;
    if (run.target) retarget_clips(source, run, subject, clips, result.notes);
    if (run.target && std::any_of(config.layers.begin(), config.layers.end(), reads_other_clips)) {
        for (const BakedClip& baked : clips) retargeted.push_back(baked.clip);
        retargeted.insert(retargeted.end(), subject.asset.clips.begin(), subject.asset.clips.end());
    }
    run_layers(subject.character, run.target ? retargeted : asset.clips, run, clips, result);
    result.clips.resize(result.clip_count = clips.size());
    parallel_for(&run.spare_threads, clips.size(), [&](std::size_t i) {
        ClipSummary& summary = result.clips[i] = summarise(clips[i]);
        if (clips[i].source_clip >= 0) summary.before = before[clips[i].source_clip];
        if (run.measures) summary.after = check_clip(config.check, subject.character, clips[i].clip, file);
    });
    if (run.make_page) made.page = run.make_page({source, subject, clips, result});
    return made;
}

/// Turns whatever `work` throws into the failure of `results`.
template <class Work>
void guard(const std::vector<FileResult*>& results, Work work) {
    const auto failed = [&](Failure failure, const std::string& error, bool names_file) {
        for (FileResult* result : results) {
            result->failure = failure;
            result->error = names_file ? error : fmt::format("{}: {}", path_text(result->job.input), error);
            result->cached = false;
            result->clips.clear();
            result->written.clear();
        }
    };
    try {
        work();
    } catch (const UsageError& error) {
        failed(Failure::config, error.what(), true);
    } catch (const FileError& error) {
        failed(Failure::file, error.what(), true);
    } catch (const std::bad_alloc&) {
        failed(Failure::file, "out of memory; bake fewer clips with --clip, or lower --fps", false);
    } catch (const std::exception& error) {
        failed(Failure::file, fmt::format("it could not be baked ({}); the file may be damaged", error.what()), false);
    }
}

}  // namespace

bool protect_file(BakeRun& run, const Path& path) {
    const std::string real = path_text(real_path(path));
    const std::lock_guard lock(run.mutex);
    return run.protected_files.insert(real).second;
}

void bake_output(BakeRun& run, const std::vector<FileResult*>& results) {
    std::vector<Contribution> contributions(results.size());
    Subject source;
    parallel_for(&run.spare_threads, results.size(), [&](std::size_t i) {
        Subject own;
        guard({results[i]}, [&] { contributions[i] = bake_clips(run, run.target ? own : source, *results[i]); });
    });
    std::erase_if(contributions,
                  [](const Contribution& made) { return made.result == nullptr || made.result->unmatched; });
    std::vector<FileResult*> baked;
    for (const Contribution& made : contributions) baked.push_back(made.result);
    if (!baked.empty())
        guard(baked, [&] { write_output(run.target ? *run.target : source, std::move(contributions), run); });
    for (FileResult* result : baked) {
        if (run.measures) result->clips_text = json_text(clips_json(result->clips), -1);
    }
}

}  // namespace rigbake
