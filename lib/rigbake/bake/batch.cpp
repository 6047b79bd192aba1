#include "rigbake/bake/batch.hpp"

#include "rigbake/bake/baseline.hpp"
#include "rigbake/bake/cache_entry.hpp"
#include "rigbake/base/hash.hpp"
#include "rigbake/base/memory_files.hpp"
#include "rigbake/base/staged_files.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/io/gltf/side_files.hpp"

namespace rigbake {
namespace {

/// Reads the target, once for the whole run, and protects all that the run reads. Returns the target's notes.
Notes start_run(const BatchOptions& options, const Plan& plan, BakeRun& run, Batch& batch) {
    const Config& config = run.config;
    Notes notes;
    if (config.retarget.target) {
        run.target = std::make_shared<const Subject>(
            prepare_target(read_target(*config.retarget.target, config, notes), config, notes));
    }
    std::ranges::copy_if(config.files, std::back_inserter(batch.shared_sources), std::not_fn(memory_of));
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

}  // namespace

Batch run_batch(const BatchOptions& options) {
    if (options.prune && !options.use_cache)
        throw UsageError("--prune knows what earlier bakes wrote from the cache; drop --no-cache");
    BakeRun run;
    if (!options.config.empty()) run.config = load_config(options.config);
    override_config(run.config, options.format, options.fps);
    if (!options.target.empty()) run.config.retarget.target = options.target;
    complete_config(run.config, format_of(options.output) && !is_folder(options.output));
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
    // A config with no file is known by its text, so that one such bake does not prune the outputs of another.
    const Path config_place = memory_of(options.config) ? Path(hash_bytes(config.text)) : options.config;
    const Maker maker{plan.folder, config_place, config.retarget.target.value_or(""), options.clips};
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
