#include "rigbake/bake/jobs.hpp"

#include <set>

#include "rigbake/bake/inputs.hpp"
#include "rigbake/base/hash.hpp"
#include "rigbake/base/text.hpp"

namespace rigbake {
namespace {

Job job_in_folder(const Input& input, const Path& folder, const Config& config) {
    const OutputSettings& settings = config.output;
    const Path document = config.retarget.target.value_or(input.path);
    const std::optional<Format> own = format_of(document);
    const Format format = settings.format.value_or(is_writable(own) ? own.value_or(Format::glb) : Format::glb);
    const std::string extension = format == own ? extension_of(document) : fmt::format(".{}", format_name(format));
    std::string stem = path_text(input.path.stem());
    if (settings.file_name && !settings.split_clips) stem = safe_file_name(fill_name(*settings.file_name, stem, ""));
    return {input.path, folder / input.relative.parent_path() / path_from_text(stem + extension), format};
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

}  // namespace

std::string fill_name(const std::string& name_template, const std::string& file, const std::string& clip) {
    std::string name;
    for (std::string_view rest = name_template; !rest.empty();) {
        const bool is_field = rest.starts_with("{file}") || rest.starts_with("{clip}");
        name += is_field ? (rest[1] == 'f' ? file : clip) : std::string(1, rest[0]);
        rest.remove_prefix(is_field ? 6 : 1);
    }
    return name;
}

int shard_of(const Plan& plan, const Job& job, int count) {
    return 1 + static_cast<int>(stable_number(path_text(job.output.lexically_proximate(plan.folder))) % count);
}

Plan plan_jobs(const std::vector<Path>& inputs, const Path& output, const Config& config) {
    const OutputSettings& settings = config.output;
    if (settings.file_name && !settings.split_clips && settings.file_name->find("{clip}") != std::string::npos) {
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
    const std::optional<Format> named = is_folder(output) ? std::nullopt : format_of(output);
    if (named && (found.size() == 1 || config.retarget.merge)) {
        if (!is_writable(named))
            throw UsageError(
                fmt::format("{}: rigbake writes .glb, .gltf and .fbx; choose one of those", path_text(output)));
        for (const Input& input : found) jobs.push_back({input.path, output, *named});
        plan.folder = output.parent_path();
    } else {
        for (const Input& input : found) {
            jobs.push_back(job_in_folder(config.retarget.merge && target ? Input{*target, target->filename()} : input,
                                         output, config));
            jobs.back().input = input.path;
        }
    }
    refuse_collisions(jobs, config);
    std::vector<std::string> merged;
    for (Job& job : jobs) {
        job.page = job.output;
        job.page += path_from_text(
            config.retarget.merge ? fmt::format(".{}.html", claim_distinct_name(path_text(job.input.stem()), merged))
                                  : ".html");
    }
    return plan;
}

}  // namespace rigbake
