#include "rigbake/bake/batch.hpp"

#include "rigbake/bake/baseline.hpp"
#include "rigbake/bake/cache_entry.hpp"
#include "rigbake/bake/for_engine.hpp"
#include "rigbake/base/hash.hpp"
#include "rigbake/base/staged_files.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/io/gltf/side_files.hpp"

namespace rigbake {
namespace {

/// The config with the options laid over it.
Config settings_for(const BakeOptions& options) {
    Config config = options.config.empty() ? Config() : load_config(options.config);
    if (!options.format.empty()) config.output.format = format_of("a." + options.format);
    if (!options.format.empty() && !is_writable(config.output.format))
        throw UsageError(fmt::format("\"{}\" is no output format; use glb, gltf, fbx, bvh or vrma", options.format));
    if (options.fps) {
        if (!(*options.fps >= kFpsRange.low && *options.fps <= kFpsRange.high)) {
            throw UsageError(fmt::format("--fps {:g} is out of range; use {:g} to {:g}", *options.fps, kFpsRange.low,
                                         kFpsRange.high));
        }
        config.source.read.fps = options.fps;
    }
    if (!options.target.empty()) config.retarget.target = options.target;
    complete_config(config, format_of(options.output) && !is_folder(options.output));
    return config;
}

/// Reads the target, once for the whole run, and protects all that the run reads. Returns the target's notes.
Notes start_run(const BatchOptions& options, const Plan& plan, BakeRun& run, Batch& batch) {
    const Config& config = run.config;
    Notes notes;
    if (config.retarget.target) {
        notes.consult(*config.retarget.target);
        Subject& target = run.target.emplace(load_target(*config.retarget.target, config, notes));
        add_root_to_name(config.output, config.retarget.character, target, notes);
        if (target.gained_root && (config.output.split_clips || !config.output.write.meshes)) {
            notes.note("the clips need a model with that root; to get one, bake {} itself to a file with this config",
                       path_text(target.asset.path));
        }
        check_transfer({}, target.character, target.character);
        // It was read as any source is, but another section of the config corrects it.
        for (Note& note : notes.list) {
            for (const std::string key : {".rig", ".rest_", ".character"})
                note.text = replace_all(note.text, "source" + key, "retarget" + key);
        }
    }
    batch.shared_sources = config.files;
    batch.shared_sources.insert(batch.shared_sources.end(), config.named_files.begin(), config.named_files.end());
    for (const std::string& file : notes.consulted) batch.shared_sources.push_back(path_from_bytes(file));
    for (const Path& file : batch.shared_sources) run.guard.protect(file);
    if (!options.baseline.empty()) run.guard.protect(options.baseline);
    for (const Job& job : plan.jobs) run.guard.protect(job.input);
    for (const Path& file : options.extra_outputs) run.guard.claim_report(file);
    run.own_files.start(options.use_cache ? std::optional(plan.folder) : std::nullopt, options.overwrite);
    if (plan.names_file) run.named_output = options.output;
    if (options.make_index && (plan.jobs.size() > 1 || !plan.names_file)) {
        batch.index =
            plan.folder / (options.shard_count > 1 ? fmt::format("index-{}.html", options.shard) : "index.html");
        run.guard.claim_report(run.index = batch.index);
        run.own_files.require_own(batch.index);
    }
    return notes;
}

/// Keeps the run off the files of an output that is up to date. False if an earlier input has taken one of them.
bool claim_cached(BakeRun& run, const std::vector<FileResult*>& results, const Turn& turn) {
    for (const FileResult* result : results) run.guard.protect_consulted(result->notes);
    const auto writer = std::find_if(results.begin(), results.end(), [](const FileResult* r) { return !r->unmatched; });
    if (writer == results.end()) return true;
    turn.wait();
    try {
        for (const WrittenFile& file : (*writer)->written) run.guard.claim(file.path, (*writer)->job.input);
    } catch (const UsageError&) {
        return false;
    }
    return true;
}

/// A dry run reads no input, but can tell that one is not there, or that a file of a known name is in the way.
void foresee_failure(BakeRun& run, FileResult& result) {
    const Job& job = result.job;
    try {
        if (!is_file(job.input))
            fail("{}: there is no such file, or it cannot be reached; check the path", path_text(job.input));
        if (result.cached) return;
        if (run.make_page) run.own_files.require_own(job.page);
        if (run.config.output.split_clips) return;
        if (job.output != run.named_output) run.own_files.require_own(job.output);
        if (job.format == Format::gltf) run.own_files.require_own(gltf::buffer_beside(job.output));
    } catch (const FileError& error) {
        result.failure = Failure::file;
        result.error = error.what();
    }
}

void bring_up_to_date(const BatchOptions& options, const Cache& cache, BakeRun& run,
                      const std::vector<FileResult*>& results, Turn& turn) {
    CacheLookup lookup;
    if (options.use_cache) lookup = look_up(cache, run, results);
    if (options.force || !options.use_cache) lookup.reason = options.force ? "--force was given" : "the cache is off";
    if (lookup.reason.empty() && !lookup.lacks_details && !claim_cached(run, results, turn))
        lookup.reason = "one of its files is wanted for something else";
    for (FileResult* result : results) {
        if (!lookup.reason.empty()) *result = {result->job};
        result->reason = lookup.reason;
        result->cached = lookup.reason.empty();
        if (options.dry_run) foresee_failure(run, *result);
    }
    if (options.dry_run) return;
    const bool bakes = !lookup.reason.empty() || lookup.lacks_details;
    if (bakes) bake_output(run, results, turn);
    if (options.use_cache && (bakes || lookup.maker_changed)) remember(cache, lookup, results);
}

void bake_all(const BatchOptions& options, const Cache& cache, BakeRun& run, std::vector<FileResult>& all) {
    const std::size_t merged = run.config.retarget.merge ? std::max<std::size_t>(all.size(), 1) : 1;
    std::vector<Turn> turns(all.size() / merged);
    std::map<Path, Turn*> last_of_group;
    for (std::size_t i = 0; i < turns.size(); ++i)
        turns[i].before = std::exchange(last_of_group[all[i].job.group], &turns[i]);
    std::mutex announcing;
    parallel_for(&run.spare_threads, turns.size(), [&](std::size_t index) {
        std::vector<FileResult*> results;
        for (std::size_t i = 0; i < merged; ++i) results.push_back(&all[index * merged + i]);
        try {
            bring_up_to_date(options, cache, run, results, turns[index]);
        } catch (...) {
            turns[index].pass();
            throw;
        }
        turns[index].pass();
        const std::lock_guard lock(announcing);
        for (FileResult* result : results) {
            if (options.on_result) options.on_result(*result);
            result->clips = std::vector<ClipSummary>();
            std::erase_if(result->notes.list, [](const Note& note) { return note.severity != Severity::warning; });
            result->notes.list.shrink_to_fit();
        }
    });
}

/// Empty if any input has a clip that the patterns select. Other shards' inputs are read only until one has.
std::string no_match_anywhere(const BatchOptions& options, const Plan& plan, const BakeRun& run,
                              const std::vector<FileResult>& results) {
    const auto is_unmatched = [](const FileResult& result) { return result.unmatched; };
    if (run.clip_patterns.empty() || !std::all_of(results.begin(), results.end(), is_unmatched)) return "";
    std::string error = results.empty() ? "" : results[0].error;
    for (const Job& job : plan.jobs) {
        if (shard_of(plan, job, options.shard_count) == options.shard) continue;
        try {
            Notes ignored;
            const std::string own =
                no_match_error(job.input, run.clip_patterns, read_source(job.input, run.config.source, ignored).clips);
            if (own.empty()) return "";
            if (error.empty()) error = own;
        } catch (const std::exception&) {
            continue;  // Its own shard reports it.
        }
    }
    return error;
}

/// Whether some input used the layer or pattern at `index` of `used`, or failed and so might have.
bool is_accounted_for(const std::vector<FileResult>& results, std::vector<bool> FileResult::*used, std::size_t index) {
    return std::any_of(results.begin(), results.end(), [&](const FileResult& result) {
        return result.failure != Failure::none || (index < (result.*used).size() && (result.*used)[index]);
    });
}

std::vector<std::string> idle_pattern_warnings(const BakeRun& run, const std::vector<FileResult>& results) {
    std::vector<std::string> warnings;
    for (std::size_t i = 0; i < run.clip_patterns.size(); ++i) {
        if (!is_accounted_for(results, &FileResult::patterns_used, i))
            warnings.push_back(fmt::format("no clip matches --clip \"{}\"", run.clip_patterns[i]));
    }
    for (std::size_t i = 0; i < run.config.layers.size(); ++i) {
        const Layer& layer = run.config.layers[i];
        if (layer.clips.empty() || is_accounted_for(results, &FileResult::layers_used, i)) continue;
        warnings.push_back(fmt::format("{}/clips: no clip or file name matches {}, so this layer did nothing",
                                       layer.place, quoted_list(layer.clips)));
    }
    return warnings;
}

}  // namespace

Batch run_batch(const BatchOptions& options) {
    if (options.prune && !options.use_cache)
        throw UsageError("--prune knows what earlier bakes wrote from the cache; drop --no-cache");
    BakeRun run;
    run.config = settings_for(options);
    run.clip_patterns = options.clips;
    run.measures = options.measures || options.make_page;
    run.make_page = options.make_page;
    const Config& config = run.config;
    const Plan plan = plan_jobs(options.inputs, options.output, config);
    if (!options.format.empty() && plan.jobs[0].format != config.output.format) {
        throw UsageError(fmt::format("--format {} disagrees with the name {}; drop the flag, or change the extension",
                                     options.format, path_text(options.output)));
    }
    const Baseline baseline = options.baseline.empty() ? Baseline() : read_bake_baseline(options.baseline);
    Batch batch{plan.folder};
    const Notes target_notes = start_run(options, plan, run, batch);
    const Maker maker{plan.folder, options.config, config.retarget.target.value_or(""), options.clips};
    const Cache cache = options.use_cache ? open_cache(maker, run, target_notes.consulted) : Cache();
    std::set<Path> folders{cache_folder(plan.folder)};
    for (const Job& job : plan.jobs) {
        if (shard_of(plan, job, options.shard_count) != options.shard) continue;
        batch.results.push_back({job});
        folders.insert(job.output.parent_path());
    }
    for (const Path& folder : options.dry_run ? std::set<Path>() : folders) remove_abandoned_files(folder);
    if (options.on_start) options.on_start(batch.results.size(), config.retarget.target.value_or(""), target_notes);

    run.spare_threads.count = (options.threads > 0 ? options.threads : core_count()) - 1;
    bake_all(options, cache, run, batch.results);
    if (!options.dry_run) batch.no_match = no_match_anywhere(options, plan, run, batch.results);
    if (options.shard_count == 1 && !options.dry_run) batch.warnings = idle_pattern_warnings(run, batch.results);
    if (!options.baseline.empty()) {
        Notes notes;
        apply_baseline(baseline, batch.results, notes);
        for (const std::string& warning : notes.warnings()) batch.warnings.push_back(warning);
    }
    // Only now are all side files known.
    for (const Path& file : options.extra_outputs) run.guard.refuse_if_protected(file);
    // A mistyped pattern must not make the whole library a leftover.
    if (!batch.no_match.empty()) return batch;
    if (options.use_cache) batch.leftovers = find_leftovers(maker, plan, batch.results, run.guard);
    if (options.dry_run) return batch;
    if (options.prune) prune(batch.leftovers, plan.folder);
    if (!batch.index.empty()) {
        const std::string page = options.make_index(batch);
        write_files({{batch.index, page}});
        if (options.use_cache) remember_index(plan.folder, {batch.index, hash_bytes(page)});
    }
    return batch;
}

}  // namespace rigbake
