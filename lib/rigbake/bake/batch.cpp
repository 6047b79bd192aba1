#include "rigbake/bake/batch.hpp"

#include "rigbake/bake/cache.hpp"
#include "rigbake/base/text.hpp"

namespace rigbake {
namespace {

/// The config with the options laid over it.
Config settings_for(const BakeOptions& options) {
    Config config = options.config.empty() ? Config() : load_config(options.config);
    if (!options.format.empty()) config.output.format = format_of("a." + options.format);
    if (!options.format.empty() && !is_writable(config.output.format))
        throw UsageError(fmt::format("\"{}\" is no output format; use glb, gltf or fbx", options.format));
    if (options.fps) {
        if (!(*options.fps >= kFpsRange.low && *options.fps <= kFpsRange.high)) {
            throw UsageError(fmt::format("--fps {:g} is out of range; use {:g} to {:g}", *options.fps, kFpsRange.low,
                                         kFpsRange.high));
        }
        config.source.read.fps = options.fps;
    }
    if (!options.target.empty()) config.retarget.target = options.target;
    complete_config(config);
    return config;
}

/// Reads the target, once for the whole run, and protects all that the run reads. Returns the target's notes.
Notes start_run(const BatchOptions& options, const Plan& plan, BakeRun& run, Batch& batch) {
    const Config& config = run.config;
    Notes notes;
    if (config.retarget.target) {
        notes.consult(*config.retarget.target);
        const Subject& target = run.target.emplace(load_target(*config.retarget.target, config, notes));
        check_transfer({}, target.character, target.character);
    }
    batch.shared_sources = config.files;
    batch.shared_sources.insert(batch.shared_sources.end(), config.named_files.begin(), config.named_files.end());
    for (const std::string& file : notes.consulted) batch.shared_sources.push_back(path_from_text(file));
    for (const Path& file : batch.shared_sources) protect_file(run, file);
    for (const Job& job : plan.jobs) protect_file(run, job.input);
    for (const Path& file : options.extra_outputs) {
        const bool is_output = std::any_of(plan.jobs.begin(), plan.jobs.end(), [&](const Job& job) {
            return job.output.filename() == file.filename() && is_same_file(job.output, file);
        });
        if (is_output || !protect_file(run, file))
            throw UsageError(fmt::format("{}: writing it would overwrite an input or an output; choose another name",
                                         path_text(file)));
    }
    return notes;
}

void bring_up_to_date(const BatchOptions& options, const Cache& cache, BakeRun& run,
                      const std::vector<FileResult*>& results) {
    CacheLookup lookup;
    if (options.use_cache) lookup = look_up(cache, run, results);
    if (options.force || !options.use_cache) lookup.reason = options.force ? "--force was given" : "the cache is off";
    for (FileResult* result : results) {
        if (!lookup.reason.empty()) *result = {result->job};
        result->reason = lookup.reason;
        result->cached = lookup.reason.empty();
    }
    if (lookup.reason.empty() && !lookup.lacks_details) {
        for (const WrittenFile& file : results[0]->written) protect_file(run, file.path);
    } else if (!options.dry_run) {
        bake_output(run, results);
        if (options.use_cache) remember(cache, lookup, results);
    }
}

std::vector<std::string> idle_layer_warnings(const Config& config, const std::vector<FileResult>& results) {
    std::vector<std::string> warnings;
    for (std::size_t i = 0; i < config.layers.size(); ++i) {
        const Layer& layer = config.layers[i];
        const auto accounts_for_it = [&](const FileResult& result) {
            return result.failure != Failure::none || (i < result.layers_used.size() && result.layers_used[i]);
        };
        if (layer.clips.empty() || std::any_of(results.begin(), results.end(), accounts_for_it)) continue;
        warnings.push_back(fmt::format("{}/clips: no clip or file name matches {}, so this layer did nothing",
                                       layer.place, quoted_list(layer.clips)));
    }
    return warnings;
}

}  // namespace

Batch run_batch(const BatchOptions& options) {
    BakeRun run{settings_for(options), options.clips, options.measures || options.make_page, options.make_page};
    const Config& config = run.config;
    const Plan plan = plan_jobs(options.inputs, options.output, config);
    if (!options.format.empty() && plan.jobs[0].format != config.output.format) {
        throw UsageError(fmt::format("--format {} disagrees with the name {}; drop the flag, or change the extension",
                                     options.format, path_text(options.output)));
    }
    Batch batch{plan.folder};
    const Notes target_notes = start_run(options, plan, run, batch);
    const Cache cache = options.use_cache ? open_cache(plan.folder, run, target_notes.consulted) : Cache();
    std::set<Path> folders{plan.folder / ".rigbake-cache"};
    for (const Job& job : plan.jobs) {
        if (shard_of(plan, job, options.shard_count) != options.shard) continue;
        batch.results.push_back({job});
        folders.insert(job.output.parent_path());
    }
    for (const Path& folder : options.dry_run ? std::set<Path>() : folders) remove_abandoned_files(folder);
    if (options.on_start) options.on_start(batch.results.size(), config.retarget.target.value_or(""), target_notes);

    run.spare_threads.count = (options.threads > 0 ? options.threads : core_count()) - 1;
    const std::size_t group = config.retarget.merge ? std::max<std::size_t>(batch.results.size(), 1) : 1;
    std::mutex announcing;
    parallel_for(&run.spare_threads, batch.results.size() / group, [&](std::size_t index) {
        std::vector<FileResult*> results;
        for (std::size_t i = 0; i < group; ++i) results.push_back(&batch.results[index * group + i]);
        bring_up_to_date(options, cache, run, results);
        const std::lock_guard lock(announcing);
        for (FileResult* result : results) {
            if (options.on_result) options.on_result(*result);
            result->clips = std::vector<ClipSummary>();
            std::erase_if(result->notes.list, [](const Note& note) { return note.severity != Severity::warning; });
            result->notes.list.shrink_to_fit();
        }
    });
    if (options.shard_count == 1 && !options.dry_run) batch.warnings = idle_layer_warnings(config, batch.results);
    return batch;
}

}  // namespace rigbake
