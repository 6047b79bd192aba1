#include "rigbake/bake/output.hpp"

#include "rigbake/base/hash.hpp"
#include "rigbake/base/text.hpp"

namespace rigbake {
namespace {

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

/// What exporters call a take when nobody has named it.
bool means_nothing(const std::string& name) {
    const std::string last = name.substr(name.rfind('|') + 1);
    constexpr std::array kPatterns{"",       "mixamo.com",  "take",       "take ???", "take_???",    "take?",
                                   "layer?", "animation",   "animation?", "action",   "*action.???", "armatureaction",
                                   "scene",  "unreal take", "default"};
    return std::any_of(kPatterns.begin(), kPatterns.end(),
                       [&](const char* pattern) { return matches_pattern(pattern, last); }) ||
           name.find("mixamo.com") != std::string::npos;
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
            if (uses[lower_case(name)] == 1 && !means_nothing(name)) continue;
            name = contribution.clips.size() == 1 || means_nothing(name) ? file : fmt::format("{}_{}", file, name);
        }
    }
}

/// One file, or one for each clip. `summaries` are those of the last clips; any before them are the target's own.
std::vector<OutputFile> encode(const Asset& asset, std::vector<Clip> clips, const std::vector<ClipSummary*>& summaries,
                               BakeRun& run, FileResult& result) {
    const Job& job = result.job;
    const OutputSettings& settings = run.config.output;
    WriteOptions options = settings.write;
    options.spare_threads = &run.spare_threads;
    options.format = job.format;
    if (!settings.split_clips || clips.empty())
        return encode_asset(asset, std::move(clips), job.output, options, result.notes);
    std::vector<OutputFile> files;
    std::vector<std::string> taken;
    const std::size_t kept = clips.size() - summaries.size();
    for (std::size_t i = 0; i < clips.size(); ++i) {
        const std::string name = fill_name(settings.file_name.value_or("{file}_{clip}"), path_text(job.output.stem()),
                                           clips[i].name.empty() ? "clip" : clips[i].name);
        const Path path = job.output.parent_path() / path_from_text(claim_distinct_name(safe_file_name(name), taken) +
                                                                    path_text(job.output.extension()));
        std::vector<Clip> one;
        one.push_back(std::move(clips[i]));
        for (OutputFile& file : encode_asset(asset, std::move(one), path, options, result.notes))
            files.push_back(std::move(file));
        if (i >= kept) summaries[i - kept]->output = path;
    }
    return files;
}

}  // namespace

void write_output(const Subject& subject, std::vector<Contribution> contributions, BakeRun& run) {
    const Config& config = run.config;
    if (config.retarget.merge) name_after_files(contributions);
    std::vector<Clip> clips = run.target && config.retarget.keep_clips ? subject.asset.clips : std::vector<Clip>();
    std::vector<std::string> taken;
    for (const Clip& clip : clips) taken.push_back(lower_case(clip.name));
    std::vector<ClipSummary*> summaries;
    for (Contribution& contribution : contributions) {
        FileResult& result = *contribution.result;
        auto summary = result.clips.begin();
        for (BakedClip& baked : contribution.clips) {
            const std::string name =
                fill_name(config.output.clip_name, path_text(result.job.input.stem()), baked.clip.name);
            const std::string distinct = claim_distinct_name(name, taken);
            // A file's own clips may share a name, or have none, and a conversion keeps that.
            if (run.target || name != baked.clip.name || baked.clip.origin < 0) baked.clip.name = distinct;
            summary->name = baked.clip.name;
            summaries.push_back(&*summary++);
            clips.push_back(std::move(baked.clip));
        }
    }
    std::optional<Asset> renamed;
    if (config.output.root_name)
        rename_root(subject.character.rig, *config.output.root_name, renamed.emplace(subject.asset));
    std::vector<OutputFile> files =
        encode(renamed ? *renamed : subject.asset, std::move(clips), summaries, run, *contributions[0].result);
    const std::size_t models = files.size();
    for (Contribution& contribution : contributions) {
        for (const std::string& file : contribution.result->notes.consulted) {
            if (is_file(path_from_text(file))) protect_file(run, path_from_text(file));
        }
        if (run.make_page) files.push_back({contribution.result->job.page, std::move(contribution.page)});
    }
    std::vector<WrittenFile> written;
    for (const OutputFile& file : files) {
        if (!protect_file(run, file.path)) {
            throw UsageError(
                fmt::format("{}: writing it would overwrite an input, or another output of this run; choose another -o",
                            path_text(file.path)));
        }
        written.push_back({file.path, hash_bytes(file.bytes)});
    }
    if (contributions[0].result->cached)
        files.erase(files.begin(), files.begin() + static_cast<std::ptrdiff_t>(models));
    write_files(files);
    for (const Contribution& contribution : contributions) contribution.result->written = written;
}

}  // namespace rigbake
