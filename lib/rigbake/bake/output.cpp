#include "rigbake/bake/output.hpp"

#include "rigbake/bake/for_engine.hpp"
#include "rigbake/bake/names.hpp"
#include "rigbake/base/text.hpp"

namespace rigbake {
namespace {

/// Renames the skeleton's root joint, or with none its topmost node. An engine's default name gives way where a name
/// that was asked for is an error.
void rename_root(const Rig& rig, const OutputSettings& settings, const std::string& name, Asset& asset) {
    Skeleton& skeleton = asset.skeleton;
    int root = rig.root != kNoJoint ? rig.root : rig.hips;
    for (int j = 0; j < skeleton.size() && root == kNoJoint; ++j) root = skeleton[j].is_bone ? j : kNoJoint;
    const int other = find_joint(skeleton, name);
    if (!settings.given_keys.contains("root_name") && (root == kNoJoint || other != kNoJoint)) return;
    if (root == kNoJoint)
        fail("{}: it has no skeleton for output.root_name to name; remove that key", path_text(asset.path));
    while (rig.root == kNoJoint && skeleton[root].parent != kNoJoint) root = skeleton[root].parent;
    if (other != kNoJoint && other != root)
        fail("{}: another node is already called \"{}\"; choose another output.root_name", path_text(asset.path), name);
    skeleton.joints[root].name = name;
}

/// When many files' clips go into one, a clip is named after its file if its own name is shared or means nothing.
void name_after_files(std::vector<Contribution>& contributions) {
    std::map<std::string, int> uses;
    for (const Contribution& contribution : contributions) {
        for (const BakedClip& baked : contribution.clips) ++uses[lower_case(baked.clip.name)];
    }
    for (Contribution& contribution : contributions) {
        const std::string file = path_text(contribution.result->job.input.stem());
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
        result.clips[i].name = clip.name;
    }
}

}  // namespace

Output arrange_output(const Pipeline& pipeline, const Subject& subject, std::vector<Contribution> contributions) {
    const Config& config = pipeline.config;
    const Job& job = contributions[0].result->job;
    if (config.retarget.merge) name_after_files(contributions);
    std::vector<Clip> clips = pipeline.target && config.retarget.keep_clips ? subject.asset.clips : std::vector<Clip>();
    for (Clip& clip : clips) {
        if (!config.output.whole_frames) break;
        const Timeline timeline = read_timeline(subject.character, clip);
        BakedClip own{std::move(clip), timeline};
        fit_to_whole_frames(subject.character, config.source.read.fps, own);
        clip = std::move(own.clip);
    }
    std::vector<ClipSummary*> summaries(clips.size(), nullptr);
    DistinctNames clip_names;
    for (const Clip& clip : clips) clip_names.claim(clip.name);
    for (Contribution& contribution : contributions) {
        name_clips(pipeline, contribution, clip_names);
        for (BakedClip& baked : contribution.clips) clips.push_back(std::move(baked.clip));
        for (ClipSummary& summary : contribution.result->clips) summaries.push_back(&summary);
    }
    Output output{job.format, {}};
    if (!config.output.split_clips || clips.empty()) {
        output.parts.push_back({job.output, std::move(clips)});
        return output;
    }
    DistinctNames file_names;
    for (std::size_t i = 0; i < clips.size(); ++i) {
        const std::string name = split_name(config, job, clips[i].name, clips.size() == 1);
        const Path file = path_from_bytes(file_names.claim(name) + path_text(job.output.extension()));
        output.parts.push_back({job.output.parent_path() / file, {}});
        output.parts.back().clips.push_back(std::move(clips[i]));
        if (summaries[i] != nullptr) summaries[i]->output = output.parts.back().path;
    }
    return output;
}

void encode_output(const Config& config, const Subject& subject, Output output, SpareThreads* spare, Notes& notes,
                   const std::function<void(OutputFile file, bool is_side_file)>& deliver) {
    std::optional<Asset> renamed;
    if (config.output.root_name)
        rename_root(subject.character.rig, config.output, *config.output.root_name, renamed.emplace(subject.asset));
    WriteOptions options = config.output.write;
    options.spare_threads = spare;
    options.format = output.format;
    options.character = &subject.character;
    for (OutputPart& part : output.parts) {
        for (OutputFile& file :
             encode_asset(renamed ? *renamed : subject.asset, std::move(part.clips), part.path, options, notes)) {
            const bool is_side_file = file.path != part.path;
            deliver(std::move(file), is_side_file);
        }
    }
}

}  // namespace rigbake
