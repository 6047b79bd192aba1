#include "rigbake/bake/jobs.hpp"

#include <set>

#include "rigbake/bake/inputs.hpp"
#include "rigbake/bake/names.hpp"
#include "rigbake/base/hash.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/config/engine.hpp"

namespace rigbake {
namespace {

std::string output_name(const Config& config, const std::string& text) {
    return safe_file_name(engine_safe_name(config.output.engine, text));
}

Job job_in_folder(const Input& input, const Path& folder, const Config& config) {
    const OutputSettings& settings = config.output;
    const Path document = config.retarget.target.value_or(input.path);
    const std::optional<Format> own = format_of(document);
    const Format format = settings.format.value_or(default_output_format(own));
    // A .vrm stays one unless a format is asked for, or its meshes go.
    const bool stays_vrm = extension_of(document) == ".vrm" && !settings.format && settings.write.meshes;
    const std::string extension = stays_vrm ? ".vrm" : fmt::format(".{}", format_name(format));
    std::string stem = path_text(input.path.stem());
    if (settings.file_name && !settings.split_clips)
        stem = output_name(config, fill_name(*settings.file_name,
                                             {file_field(config, input.path), "", model_name(config, input.path)}));
    return {input.path, folder / input.relative.parent_path() / path_from_bytes(stem + extension), format};
}

void refuse_collisions(const std::vector<Job>& jobs, const Config& config) {
    // Windows and macOS ignore case, and a library may be baked on one system and used on another.
    std::map<std::string, const Job*> outputs;
    std::set<Path> inputs;
    for (const Job& job : jobs) inputs.insert(real_path(job.input));
    for (const Job& job : jobs) {
        const Path output = real_path(job.output);
        if (!config.output.split_clips && inputs.contains(output)) {
            throw UsageError(
                fmt::format("{}: this output would overwrite an input; choose another -o", path_text(job.output)));
        }
        if (const auto [other, added] = outputs.try_emplace(lower_case(path_text(output)), &job);
            !added && !config.retarget.merge) {
            throw UsageError(fmt::format("{} and {} would both be written to {}; rename one, or bake them separately",
                                         path_text(other->second->input), path_text(job.input), path_text(job.output)));
        }
    }
}

constexpr const char* kSplitName = "{file}_{clip}";

NameFields split_fields(const Config& config, const Job& job) {
    return {file_field(config, job.output), "", model_name(config, job.input)};
}

/// Gives one group to all of `jobs` whose keys start with the same one of their keys.
void group_by_prefix(std::vector<std::pair<std::string, Job*>> jobs) {
    std::stable_sort(jobs.begin(), jobs.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
    for (std::size_t i = 0, leader = 0; i < jobs.size(); ++i) {
        if (!jobs[i].first.starts_with(jobs[leader].first)) leader = i;
        jobs[i].second->group = jobs[leader].second->output;
    }
}

/// Clips' names are known only after a bake, but two inputs can give one file only when the text before the clip's name
/// in one starts with that in the other; and likewise for the text after it.
void group_rivals(std::vector<Job>& jobs, const Config& config) {
    // {motion} starts with the file's name.
    const std::string pattern = replace_all(config.output.file_name.value_or(kSplitName), "{motion}", "{file}{clip}");
    const std::size_t clip = std::min(pattern.find("{clip}"), pattern.size());
    const bool file_first = pattern.find("{file}") < clip || pattern.find("{file}") == std::string::npos;
    const std::string fixed = file_first ? pattern.substr(0, clip) : pattern.substr(pattern.rfind("{clip}") + 6);
    std::map<std::string, std::vector<std::pair<std::string, Job*>>> by_folder;
    for (Job& job : jobs) {
        // Padded, since a name's ends are treated differently from its middle.
        std::string key = lower_case(output_name(config, 'x' + fill_name(fixed, split_fields(config, job)) + 'x'));
        key = key.substr(1, key.size() - 2);
        if (!file_first) std::reverse(key.begin(), key.end());
        by_folder[lower_case(path_text(job.output.parent_path()))].emplace_back(key, &job);
    }
    for (auto& [folder, members] : by_folder) group_by_prefix(std::move(members));
}

/// The folder that an input's relative path starts from.
Path root_of(const Input& input) {
    Path root = input.path;
    for (auto depth = std::distance(input.relative.begin(), input.relative.end()); depth > 0; --depth)
        root = root.parent_path();
    return root.empty() ? "." : root;
}

}  // namespace

// Unity's files are named model@animation, and an input may be one of them.
std::string file_field(const Config& config, const Path& input) {
    const std::string stem = path_text(input.stem());
    return config.output.engine == Engine::unity ? stem.substr(stem.find('@') + 1) : stem;
}

std::string model_name(const Config& config, const Path& input) {
    const std::string stem = path_text(config.retarget.target.value_or(input).stem());
    return config.output.engine == Engine::unity ? stem.substr(0, stem.find('@')) : stem;
}

std::string split_name(const Config& config, const Job& job, const std::string& clip, bool is_only_clip) {
    NameFields fields = split_fields(config, job);
    fields.clip = clip.empty() ? "clip" : clip;
    fields.is_only_clip = is_only_clip;
    std::string pattern = config.output.file_name.value_or(kSplitName);
    // Merged clips are already named after their files.
    if (config.retarget.merge) pattern = replace_all(pattern, "{motion}", "{clip}");
    return output_name(config, fill_name(pattern, fields));
}

int shard_of(const Plan& plan, const Job& job, int count) {
    return 1 + static_cast<int>(stable_number(path_text(job.group.lexically_proximate(plan.folder))) % count);
}

Plan plan_jobs(const std::vector<Path>& inputs, const Path& output, const Config& config) {
    const OutputSettings& settings = config.output;
    const std::optional<Format> named = is_folder(output) ? std::nullopt : format_of(output);
    // An engine's config for a folder of clips also serves for one named file, such as their model.
    if (settings.file_name && !settings.split_clips && !(named && settings.engine) &&
        settings.file_name->find("{clip}") != std::string::npos) {
        throw UsageError(
            "output.file_name has {clip}, but a file holds every clip; set output.split_clips, or remove it");
    }
    std::vector<Input> found = find_inputs(inputs, output);
    // A target that lies in an input folder is no input.
    const std::optional<Path>& target = config.retarget.target;
    std::erase_if(found, [&](const Input& input) {
        return target && is_same_file(input.path, *target) &&
               std::find(inputs.begin(), inputs.end(), input.path) == inputs.end();
    });
    if (found.empty()) throw UsageError("the only file in the input folder is the target; name some clips");

    Plan plan{{}, output};
    std::vector<Job>& jobs = plan.jobs;
    if (named && (found.size() == 1 || config.retarget.merge)) {
        if (!is_writable(named))
            throw UsageError(fmt::format("{}: rigbake writes .glb, .gltf, .fbx, .bvh and .vrma; choose one of those",
                                         path_text(output)));
        for (const Input& input : found) jobs.push_back({input.path, output, *named});
        plan.folder = output.parent_path();
        plan.names_file = true;
    } else {
        for (const Input& input : found) {
            jobs.push_back(job_in_folder(config.retarget.merge && target ? Input{*target, target->filename()} : input,
                                         output, config));
            jobs.back().input = input.path;
        }
    }
    for (std::size_t i = 0; i < jobs.size(); ++i) jobs[i].root = root_of(found[i]);
    refuse_collisions(jobs, config);
    DistinctNames merged;
    for (Job& job : jobs) {
        job.page = job.group = job.key = job.output;
        if (settings.split_clips && target) job.key /= target->stem();
        job.page += path_from_bytes(
            config.retarget.merge ? fmt::format(".{}.html", merged.claim(path_text(job.input.stem()))) : ".html");
    }
    if (settings.split_clips && !config.retarget.merge) group_rivals(jobs, config);
    return plan;
}

}  // namespace rigbake
