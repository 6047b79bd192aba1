#include "rigbake/bake/bake.hpp"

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

void run_layers(const Asset& asset, const Character& character, BakeRun& run, std::vector<BakedClip>& clips,
                FileResult& result) {
    const Config& config = run.config;
    std::map<Path, Motion> motions;
    const auto load = [&](const Path& path) -> const Motion& {
        run.protected_files.insert(real_path(path));
        if (!motions.contains(path)) motions.emplace(path, read_motion(path, config.source.read));
        return motions.at(path);
    };
    LayerContext context{character, asset.clips, load, result.notes, {}};
    check_layers(config.layers, asset.path, clips, context);
    if (clips.empty() && !config.layers.empty()) result.notes.warn("it has no clips, so the layers change nothing");
    for (BakedClip& baked : clips) {
        baked.timeline = read_timeline(character, baked.clip);
        if (baked.timeline.first > 0)
            result.notes.note("clip \"{}\" opens with a calibration frame, which is kept; source.skip_frames drops it",
                              baked.clip.name);
    }
    apply_layers(config.layers, asset.path, clips, context);
    for (std::size_t i = 0; i < config.layers.size(); ++i) {
        result.layers_used[i] = std::any_of(clips.begin(), clips.end(), [&](const BakedClip& baked) {
            return applies_to(config.layers[i], baked.clip, asset.path);
        });
    }
    for (BakedClip& baked : clips) {
        tidy_channels(baked.clip);
        const std::string place = find_non_finite(asset.skeleton, baked.clip);
        if (!place.empty())
            fail("{}: clip \"{}\", {}: the layers gave no finite pose; look for a zero scale above it",
                 path_text(asset.path), baked.clip.name, place);
    }
}

/// The skeleton's root joint, or with none its topmost node.
void rename_root(const Rig& rig, const std::string& name, Asset& asset) {
    Skeleton& skeleton = asset.skeleton;
    int root = rig.root != kNoJoint ? rig.root : rig.hips;
    for (int j = 0; j < skeleton.size() && root == kNoJoint; ++j) root = skeleton[j].is_bone ? j : kNoJoint;
    if (root == kNoJoint)
        fail("{}: it has no skeleton for output.root_name to name; remove that key", path_text(asset.path));
    while (rig.root == kNoJoint && skeleton[root].parent != kNoJoint) root = skeleton[root].parent;
    if (const int other = find_joint(skeleton, name); other != kNoJoint && other != root) {
        fail("{}: another node is already called \"{}\"; choose another output.root_name", path_text(asset.path), name);
    }
    skeleton.joints[root].name = name;
}

/// One file, or one for each clip.
std::vector<OutputFile> encode(const Asset& asset, std::vector<Clip> clips, const OutputSettings& settings,
                               FileResult& result) {
    const Job& job = result.job;
    WriteOptions options = settings.write;
    options.format = job.format;
    if (!settings.split_clips || clips.empty()) return encode_asset(asset, clips, job.output, options, result.notes);
    std::vector<OutputFile> files;
    std::vector<std::string> taken;
    for (std::size_t i = 0; i < clips.size(); ++i) {
        const std::string name = fill_name(settings.file_name.value_or("{file}_{clip}"), path_text(job.output.stem()),
                                           clips[i].name.empty() ? "clip" : clips[i].name);
        const Path path = job.output.parent_path() / path_from_text(claim_distinct_name(safe_file_name(name), taken) +
                                                                    path_text(job.output.extension()));
        for (OutputFile& file : encode_asset(asset, {std::move(clips[i])}, path, options, result.notes))
            files.push_back(std::move(file));
        result.clips[i].output = path;
    }
    return files;
}

void bake_or_throw(BakeRun& run, FileResult& result) {
    const Config& config = run.config;
    Asset asset = read_source(result.job.input, config.source, result.notes);
    for (const Path& file : asset.side_files) run.protected_files.insert(real_path(file));
    // A plain conversion has no use for roles, so doubts about them are not worth a warning.
    Notes unsaid;
    const Character character = characterise_asset(
        asset, config.source, config.layers.empty() && !config.source.height_m ? unsaid : result.notes);
    std::vector<std::string> names;
    for (const Clip& clip : asset.clips) names.push_back(clip.name);
    std::vector<BakedClip> baked = select_clips(asset, run);
    if (baked.empty() && !run.clip_patterns.empty()) {
        const std::string suggestion = did_you_mean(run.clip_patterns[0], names);
        result.unmatched = true;
        result.error = fmt::format(
            "{}: no clip matches --clip {}{}", path_text(asset.path), quoted_list(run.clip_patterns),
            !suggestion.empty() ? suggestion : (names.empty() ? "; it has none" : "; it has " + quoted_list(names, 8)));
        return;
    }
    run_layers(asset, character, run, baked, result);

    if (config.output.root_name) rename_root(character.rig, *config.output.root_name, asset);
    std::vector<Clip> clips;
    std::vector<std::string> taken;
    for (BakedClip& item : baked) {
        const std::string name = fill_name(config.output.clip_name, path_text(asset.path.stem()), item.clip.name);
        const bool is_own_name = name == item.clip.name && clips.size() < names.size();
        item.clip.name = is_own_name ? name : claim_distinct_name(name, taken);
        if (is_own_name) taken.push_back(lower_case(name));
        result.clips.push_back(summarise(item));
        clips.push_back(std::move(item.clip));
    }
    const std::vector<OutputFile> files = encode(asset, std::move(clips), config.output, result);
    for (const OutputFile& file : files) {
        if (run.protected_files.contains(real_path(file.path))) {
            throw UsageError(
                fmt::format("{}: writing it would overwrite an input, or another output of this run; choose another -o",
                            path_text(file.path)));
        }
    }
    write_files(files);
    for (const OutputFile& file : files) {
        result.written.push_back(file.path);
        run.protected_files.insert(real_path(file.path));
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

FileResult bake_file(const Job& job, BakeRun& run) {
    FileResult result;
    result.job = job;
    result.layers_used.resize(run.config.layers.size());
    const auto failed = [&](Failure failure, std::string error) {
        result.failure = failure;
        result.error = std::move(error);
        result.clips.clear();
    };
    try {
        bake_or_throw(run, result);
    } catch (const UsageError& error) {
        failed(Failure::config, error.what());
    } catch (const FileError& error) {
        failed(Failure::file, error.what());
    } catch (const std::bad_alloc&) {
        failed(Failure::file, path_text(job.input) + ": out of memory; bake fewer clips with --clip, or lower --fps");
    } catch (const std::exception& error) {
        failed(Failure::file, fmt::format("{}: it could not be baked ({}); the file may be damaged",
                                          path_text(job.input), error.what()));
    }
    return result;
}

}  // namespace rigbake
