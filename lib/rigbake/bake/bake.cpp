#include "rigbake/bake/bake.hpp"

#include "rigbake/bake/output.hpp"
#include "rigbake/bake/source.hpp"
#include "rigbake/base/text.hpp"

namespace rigbake {
namespace {

/// Layers may read the other clips as they were, so the selected ones are copied unless there are no layers.
std::vector<BakedClip> select_clips(Asset& asset, const BakeRun& run) {
    std::vector<BakedClip> selected;
    for (Clip& clip : asset.clips) {
        const auto matches = [&](const std::string& pattern) { return matches_pattern(pattern, clip.name); };
        if (!run.clip_patterns.empty() && std::none_of(run.clip_patterns.begin(), run.clip_patterns.end(), matches))
            continue;
        selected.emplace_back().clip = run.config.layers.empty() ? std::move(clip) : clip;
    }
    return selected;
}

/// A file with no clips stands for its node pose, so that a prop or a marker can be a target.
Motion read_motion(const Path& path, ReadOptions options) {
    Notes unsaid;
    options.fps.reset();
    Asset asset = read_asset(path, options, unsaid);
    if (asset.clips.empty()) asset.clips.push_back(make_clip("", 0, 30, asset.skeleton.size()));
    return {path_text(path), std::move(asset.skeleton), std::move(asset.clips)};
}

/// Replaces each clip by the same motion on the target.
void retarget_clips(const Character& source, const BakeRun& run, const Character& target, std::vector<BakedClip>& clips,
                    Notes& notes) {
    check_transfer(run.config.retarget.transfer, source, target);
    std::vector<std::string> lost;
    for (BakedClip& baked : clips) {
        for (const Curve& curve : baked.clip.curves) {
            if (std::find(lost.begin(), lost.end(), curve.name) == lost.end()) lost.push_back(curve.name);
        }
        Retargeted retargeted = retarget(run.config.retarget.transfer, source, baked.clip, target);
        baked.clip = std::move(retargeted.clip);
        baked.inherited_feet = std::move(retargeted.feet);
    }
    if (!lost.empty())
        notes.warn("these curves belong to the source's meshes or nodes, and are not retargeted: {}",
                   quoted_list(lost, 6));
    const auto has_upper_body = [](const Rig& rig) {
        return rig.head != kNoJoint && rig.sides[0].upper_arm != kNoJoint && rig.sides[1].upper_arm != kNoJoint;
    };
    for (const Character* character : {&source, &target}) {
        if (!has_upper_body(character->rig))
            notes.warn(
                "the head or an arm of {} was not found, so its motion is not carried; `rigbake init` writes the roles "
                "to fill in",
                character->file);
    }
}

/// `source_clips` are those that layers may refer to by name.
void run_layers(const Character& character, const std::vector<Clip>& source_clips, BakeRun& run,
                std::vector<BakedClip>& clips, FileResult& result) {
    const Config& config = run.config;
    const Path& file = result.job.input;
    std::map<Path, Motion> motions;
    const auto load = [&](const Path& path) -> const Motion& {
        run.protected_files.insert(real_path(path));
        if (!motions.contains(path)) motions.emplace(path, read_motion(path, config.source.read));
        return motions.at(path);
    };
    LayerContext context{character, source_clips, load, result.notes, {}};
    check_layers(config.layers, file, clips, context);
    if (clips.empty() && !config.layers.empty()) result.notes.warn("it has no clips, so there is nothing to bake");
    for (BakedClip& baked : clips) {
        baked.timeline = read_timeline(character, baked.clip);
        if (baked.timeline.first > 0)
            result.notes.note("clip \"{}\" opens with a calibration frame, which is kept; source.skip_frames drops it",
                              baked.clip.name);
    }
    apply_layers(config.layers, file, clips, context);
    for (std::size_t i = 0; i < config.layers.size(); ++i) {
        result.layers_used[i] = std::any_of(clips.begin(), clips.end(), [&](const BakedClip& baked) {
            return applies_to(config.layers[i], baked.clip, file);
        });
    }
    for (BakedClip& baked : clips) {
        if (run.target) follow_with_ik_joints(character, baked.clip);
        tidy_channels(baked.clip);
        const std::string place = find_non_finite(character.skeleton, baked.clip);
        if (!place.empty())
            fail("{}: clip \"{}\", {}: baking gave no finite pose; look for a zero scale above it", path_text(file),
                 baked.clip.name, place);
    }
}

/// Reads an input into `source`, and gives its clips as they will be written.
std::vector<BakedClip> bake_clips(BakeRun& run, Subject& source, FileResult& result) {
    const Config& config = run.config;
    Asset& asset = source.asset = read_source(result.job.input, config.source, result.notes);
    for (const Path& file : asset.side_files) run.protected_files.insert(real_path(file));
    // A plain conversion has no use for roles, so doubts about them are not worth a warning.
    Notes unsaid;
    const bool converts = config.layers.empty() && !config.source.height_m && !run.target;
    source.character = characterise_asset(asset, config.source, converts ? unsaid : result.notes);
    std::vector<std::string> names;
    for (const Clip& clip : asset.clips) names.push_back(clip.name);
    std::vector<BakedClip> clips = select_clips(asset, run);
    if (clips.empty() && !run.clip_patterns.empty()) {
        const std::string suggestion = did_you_mean(run.clip_patterns[0], names);
        result.unmatched = true;
        result.error = fmt::format(
            "{}: no clip matches --clip {}{}", path_text(asset.path), quoted_list(run.clip_patterns),
            !suggestion.empty() ? suggestion : (names.empty() ? "; it has none" : "; it has " + quoted_list(names, 8)));
    } else if (run.target) {
        retarget_clips(source.character, run, run.target->character, clips, result.notes);
        std::vector<Clip> known;
        for (const BakedClip& baked : clips) known.push_back(baked.clip);
        known.insert(known.end(), run.target->asset.clips.begin(), run.target->asset.clips.end());
        run_layers(run.target->character, known, run, clips, result);
    } else {
        run_layers(source.character, asset.clips, run, clips, result);
    }
    return clips;
}

/// Turns whatever `work` throws into the failure of `results`.
template <class Work>
void guard(const std::vector<FileResult*>& results, Work work) {
    const auto failed = [&](Failure failure, const std::string& error, bool names_file) {
        for (FileResult* result : results) {
            result->failure = failure;
            result->error = names_file ? error : fmt::format("{}: {}", path_text(result->job.input), error);
            result->clips.clear();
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

ClipSummary summarise(const BakedClip& baked) {
    const Clip& clip = baked.clip;
    return {clip.name,
            clip.frames,
            clip.fps,
            clip.duration,
            baked.timeline.first > 0,
            baked.timeline.cycle.has_value(),
            baked.footsteps,
            baked.aim,
            {}};
}

BakeRun start_run(const Config& config, const std::vector<Job>& jobs, std::vector<std::string> clip_patterns,
                  Notes& target_notes) {
    BakeRun run{config, std::move(clip_patterns), {}, {}};
    std::vector<Path> inputs = config.files;
    for (const Job& job : jobs) inputs.push_back(job.input);
    for (const std::optional<Path>& file :
         {config.source.rest_pose, config.retarget.target, config.retarget.character.rest_pose}) {
        if (file) inputs.push_back(*file);
    }
    if (config.retarget.target) {
        Subject& target = run.target.emplace(load_target(*config.retarget.target, config, target_notes));
        check_transfer({}, target.character, target.character);
        inputs.insert(inputs.end(), target.asset.side_files.begin(), target.asset.side_files.end());
    }
    for (const Path& file : inputs) run.protected_files.insert(real_path(file));
    return run;
}

std::vector<FileResult> bake_files(const std::vector<Job>& jobs, BakeRun& run,
                                   const std::function<void(const FileResult&)>& done) {
    std::vector<FileResult> results(jobs.size());
    std::vector<Contribution> merged;
    std::vector<FileResult*> waiting;
    for (std::size_t i = 0; i < jobs.size(); ++i) {
        FileResult& result = results[i];
        result.job = jobs[i];
        result.layers_used.resize(run.config.layers.size());
        guard({&result}, [&] {
            Subject source;
            std::vector<Contribution> own(1, {{}, &result});
            own[0].clips = bake_clips(run, source, result);
            if (result.unmatched) return;
            if (!run.config.retarget.merge) return write_output(run.target ? *run.target : source, std::move(own), run);
            merged.push_back(std::move(own[0]));
            waiting.push_back(&result);
        });
        if (waiting.empty() || waiting.back() != &result) done(result);
    }
    if (!merged.empty() && run.target) guard(waiting, [&] { write_output(*run.target, std::move(merged), run); });
    for (const FileResult* result : waiting) done(*result);
    return results;
}

}  // namespace rigbake
