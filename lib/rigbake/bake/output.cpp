#include "rigbake/bake/output.hpp"

#include "rigbake/bake/events.hpp"
#include "rigbake/bake/first_bone.hpp"
#include "rigbake/bake/for_engine.hpp"
#include "rigbake/bake/names.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/config/engine.hpp"

namespace rigbake {
namespace {

/// Renames the skeleton's root joint, or with none its topmost node.
void rename_root(const Rig& rig, const std::string& name, Asset& asset) {
    Skeleton& skeleton = asset.skeleton;
    int root = rig.root != kNoJoint ? rig.root : rig.hips;
    for (int j = 0; j < skeleton.size() && root == kNoJoint; ++j) root = skeleton[j].is_bone ? j : kNoJoint;
    const int other = find_joint(skeleton, name);
    if (root == kNoJoint)
        fail("{}: it has no skeleton for output.root_name to name; remove that key", path_text(asset.path));
    while (rig.root == kNoJoint && skeleton[root].parent != kNoJoint) root = skeleton[root].parent;
    if (other != kNoJoint && other != root)
        fail("{}: another node is already called \"{}\"; choose another output.root_name", path_text(asset.path), name);
    skeleton.joints[root].name = name;
}

/// When many files' clips go into one, a clip is named after its file if its own name is shared or means nothing.
void name_after_files(const Config& config, std::vector<Contribution>& contributions) {
    std::map<std::string, int> uses;
    for (const Contribution& contribution : contributions) {
        for (const BakedClip& baked : contribution.clips) ++uses[lower_case(baked.clip.name)];
    }
    for (Contribution& contribution : contributions) {
        const std::string file =
            engine_safe_name(config.output.engine, path_text(contribution.result->job.input.stem()));
        for (BakedClip& baked : contribution.clips) {
            std::string& name = baked.clip.name;
            if (uses[lower_case(name)] == 1 && !is_default_take_name(name)) continue;
            name =
                contribution.clips.size() == 1 || is_default_take_name(name) ? file : fmt::format("{}_{}", file, name);
        }
    }
}

/// Gives each clip its final name. `taken` has those of the target's own clips.
void name_clips(const Pipeline& pipeline, Contribution& contribution, DistinctNames& taken) {
    FileResult& result = *contribution.result;
    for (std::size_t i = 0; i < contribution.clips.size(); ++i) {
        Clip& clip = contribution.clips[i].clip;
        const std::string name =
            fill_name(pipeline.config.output.clip_name,
                      {file_field(pipeline.config, result.job.input), clip.name,
                       model_name(pipeline.config, result.job.input), contribution.clips.size() == 1});
        const std::string distinct = taken.claim(name);
        // A file's own clips may share a name, or have none, and a conversion keeps that.
        if (pipeline.target || name != clip.name || clip.origin < 0) clip.name = distinct;
        // Last, since the mark has to end the name.
        if (contribution.loops.at(i) && !is_loop_name(clip.name)) {
            clip.name = taken.claim(clip.name + "-loop");
            if (!is_loop_name(clip.name)) clip.name = taken.claim(clip.name + "-loop");
        }
        result.clips[i].name = clip.name;
    }
}

/// The target's own clips, if they are to be written too.
std::vector<BakedClip> kept_clips(const Config& config, const Subject& target) {
    std::vector<BakedClip> kept;
    if (!config.retarget.keep_clips) return kept;
    for (const Clip& clip : target.asset.clips) {
        kept.push_back({clip, read_timeline(target.character, clip)});
        if (config.output.whole_frames) fit_to_whole_frames(target.character, config.source.read.fps, kept.back());
    }
    return kept;
}

/// A file with no clip is the model. Morph curves drive its meshes, and an FBX's other curves its own document.
bool needs_meshes(const Asset& asset, const OutputPart& part) {
    const auto needs_them = [&](const Curve& curve) { return curve.morph_joint != kNoJoint || asset.fbx; };
    return part.clips.empty() || std::ranges::any_of(part.clips, [&](const Clip& clip) {
               return std::ranges::any_of(clip.curves, needs_them);
           });
}

}  // namespace

Output arrange_output(const Pipeline& pipeline, const Subject& subject, std::vector<Contribution> contributions) {
    const Config& config = pipeline.config;
    const Job& job = contributions[0].result->job;
    if (config.retarget.merge) name_after_files(config, contributions);
    std::vector<BakedClip> clips = pipeline.target ? kept_clips(config, subject) : std::vector<BakedClip>();
    std::vector<ClipSummary*> summaries(clips.size(), nullptr);
    std::vector<std::optional<double>> stale_events(clips.size());
    DistinctNames clip_names;
    for (const BakedClip& kept : clips) clip_names.claim(kept.clip.name);
    for (Contribution& contribution : contributions) {
        name_clips(pipeline, contribution, clip_names);
        for (const BakedClip& baked : contribution.clips) {
            const auto units = contribution.stale_events.find(baked.source_clip);
            stale_events.push_back(units != contribution.stale_events.end() ? std::optional(units->second)
                                                                            : std::nullopt);
        }
        std::move(contribution.clips.begin(), contribution.clips.end(), std::back_inserter(clips));
        for (ClipSummary& summary : contribution.result->clips) summaries.push_back(&summary);
    }
    Output output{job.format, {}};
    const bool splits = config.output.split_clips && !clips.empty();
    if (!splits) output.parts.push_back({job.output});
    DistinctNames file_names;
    for (std::size_t i = 0; i < clips.size(); ++i) {
        if (splits) {
            const std::string name = file_names.claim(split_name(config, job, clips[i].clip.name, clips.size() == 1));
            output.parts.push_back(
                {job.output.parent_path() / path_from_bytes(name + path_text(job.output.extension()))});
            if (summaries[i] != nullptr) summaries[i]->output = output.parts.back().path;
        }
        // Godot keeps a glTF's key times, since its import option "animation/trimming" is off by default
        // (resource_importer_scene.cpp). A clip that starts late would hold still at the start of every loop.
        if (config.output.engine == Engine::godot) clips[i].clip.start = 0;
        OutputPart& part = output.parts.back();
        const std::optional<double> units = config.output.events ? event_units(config.output) : stale_events[i];
        part.events.push_back(units ? clip_events(subject.character, clips[i], *units) : ClipEvents());
        part.clips.push_back(std::move(clips[i].clip));
    }
    // The writer would name the target, whose document it is given.
    if (output.format == Format::bvh && output.parts[0].clips.size() > 1)
        fail("{}: BVH holds one clip, and there are {}; choose one with --clip, or set output.split_clips",
             path_text(job.input), output.parts[0].clips.size());
    return output;
}

void encode_output(const Config& config, const Subject& subject, Output output, SpareThreads* spare, Notes& notes,
                   const std::function<void(OutputFile file, bool is_side_file)>& deliver) {
    const Rig& rig = subject.character.rig;
    const bool renames = config.output.root_name && config.output.given_keys.contains("root_name");
    const bool lifts = output.format == Format::fbx && needs_root_on_top(config, subject, notes);
    std::optional<Asset> edited;
    if (renames || lifts) edited = subject.asset;
    if (renames) rename_root(rig, *config.output.root_name, *edited);
    if (lifts) edited->skeleton = with_joint_on_top(edited->skeleton, rig.root);
    WriteOptions options = config.output.write;
    options.spare_threads = spare;
    options.format = output.format;
    options.character = &subject.character;
    if (config.output.events && (output.format == Format::bvh || output.format == Format::vrma))
        notes.warn("a .{} has no place for output.events; write FBX or glTF to have them", format_name(output.format));
    for (OutputPart& part : output.parts) {
        options.events = std::move(part.events);
        // An engine's default leaves the meshes out only where nothing else would go with them.
        options.meshes = config.output.write.meshes ||
                         (!config.output.given_keys.contains("meshes") && needs_meshes(subject.asset, part));
        for (Clip& clip : part.clips) {
            if (lifts) put_track_on_top(subject.asset.skeleton, rig.root, clip);
        }
        for (OutputFile& file :
             encode_asset(edited ? *edited : subject.asset, std::move(part.clips), part.path, options, notes)) {
            const bool is_side_file = file.path != part.path;
            deliver(std::move(file), is_side_file);
        }
    }
}

}  // namespace rigbake
