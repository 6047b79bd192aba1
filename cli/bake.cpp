#include <charconv>

#include "commands.hpp"
#include "log.hpp"
#include "progress.hpp"
#include "rigbake/base/escape.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/report/depfile.hpp"
#include "rigbake/report/json_report.hpp"
#include "rigbake/report/preview.hpp"

namespace rigbake::cli {
namespace {

void read_shard(const std::string& text, BatchOptions& options) {
    const char* end = text.data() + text.size();
    const char* slash = std::from_chars(text.data(), end, options.shard).ptr;
    const bool parsed = slash != text.data() && *slash == '/' && slash + 1 != end &&
                        std::from_chars(slash + 1, end, options.shard_count).ptr == end;
    if (!parsed || options.shard < 1 || options.shard > options.shard_count)
        throw UsageError(fmt::format("--shard {} is not I/N with I from 1 to N; write it like 2/8", text));
}

BatchOptions batch_options(const Arguments& arguments) {
    BatchOptions options{{input_paths(arguments), path_from_text(arguments.output), config_path(arguments),
                          path_from_text(arguments.target), arguments.format, arguments.clips, arguments.fps,
                          arguments.threads, arguments.force, !arguments.no_cache, arguments.overwrite}};
    options.dry_run = arguments.dry_run;
    options.prune = arguments.prune;
    options.measures = !arguments.report.empty();
    options.baseline = path_from_text(arguments.baseline);
    if (!arguments.shard.empty()) read_shard(arguments.shard, options);
    for (const std::string& file : {arguments.report, arguments.depfile}) {
        if (!file.empty()) options.extra_outputs.push_back(path_from_text(file));
    }
    if (arguments.preview) {
        require_preview();
        options.make_page = preview_bake;
        options.make_index = preview_index;
    }
    return options;
}

bool has_own_failure(const FileResult& result) {
    return result.failure != Failure::none && result.failure != Failure::held_back;
}

/// Says each thing once a run, however many inputs it is true of.
struct RunLog {
    Path target;
    bool alone = false;          ///< There is one input.
    std::set<std::string> said;  ///< Errors, and notes on the target.

    [[nodiscard]] bool is_on_target(const Note& note) const {
        return !target.empty() && note.text.starts_with(path_text(target) + ": ");
    }
    void on_target(Severity severity, const std::string& text) {
        if (said.insert(text).second) log_note(severity, text);
    }
};

/// The warnings about one of several inputs wait for `log_warnings`.
void log_result(const FileResult& result, RunLog& log) {
    const std::string input = path_text(result.job.input);
    for (const Note& note : result.notes.list) {
        if (log.is_on_target(note)) {
            log.on_target(note.severity, note.text);
        } else if (log.alone || note.severity != Severity::warning) {
            log_note(note.severity, fmt::format("{}: {}", input, note.text));
        }
    }
    if (has_own_failure(result) && log.said.insert(result.error).second) log_error(result.error);
    if (result.written.empty()) return;
    if (result.cached) {
        const std::string text = fmt::format("{} is up to date", path_text(result.job.output));
        return log.alone ? log_progress(text) : log_note(Severity::detail, text);
    }
    for (const ClipSummary& clip : result.clips) {
        std::string text = fmt::format("clip \"{}\": {} frames at {:.5g} fps", clip.name, clip.frames, clip.fps);
        if (clip.footsteps) text += fmt::format(", {} contacts", clip.footsteps->steps.size());
        if (clip.aim) text += fmt::format(", gaze within {:.3f} degrees", clip.aim->worst_miss / kDegree);
        log_note(Severity::detail, text);
    }
    const std::size_t count = result.clips.size();
    const bool split = count > 0 && !result.clips[0].output.empty();
    log_progress(fmt::format("baked {} -> {}{} ({} {})", input,
                             path_text(split ? result.clips[0].output : result.job.output),
                             split && count > 1 ? " and so on" : "", count, count == 1 ? "clip" : "clips"));
}

void log_warnings(const Batch& batch, const RunLog& log) {
    SharedWarnings warnings;
    for (const FileResult& result : batch.results) {
        for (const Note& note : result.notes.list) {
            if (!log.alone && !log.is_on_target(note)) warnings.add(path_text(result.job.input), note.text);
        }
    }
    warnings.log();
}

void log_leftovers(const Leftovers& leftovers, const Arguments& arguments) {
    constexpr std::size_t kMostNamed = 20;
    std::vector<std::string> names;
    for (const Path& file : leftovers.files) {
        names.push_back(path_text(file));
        if (arguments.prune && arguments.dry_run) fmt::print("would delete {}\n", printable(names.back()));
        if (arguments.prune && !arguments.dry_run) log_progress("deleted " + names.back());
    }
    if (!arguments.prune && !names.empty()) {
        log_note(Severity::warning,
                 fmt::format("an earlier bake wrote {}, which these inputs no longer give; --prune deletes such files",
                             quoted_list(names, kMostNamed)));
    }
    names.clear();
    for (const Path& file : leftovers.of_unknown_maker) names.push_back(path_text(file));
    if (arguments.prune && !names.empty()) {
        log_note(Severity::warning,
                 fmt::format("an older rigbake wrote {} and did not record for which bake, so --prune "
                             "leaves them; delete any that are not wanted",
                             quoted_list(names, kMostNamed)));
    }
    for (const Path& file : leftovers.altered) {
        log_note(
            Severity::warning,
            fmt::format("{}: these inputs no longer give it, but it was altered after its bake, so --prune leaves it",
                        path_text(file)));
    }
}

ExitCode print_plan(const Batch& batch, const Arguments& arguments) {
    std::size_t stale = 0;
    std::size_t missing = 0;
    for (const FileResult& result : batch.results) {
        if (result.failure != Failure::none) {
            ++missing;
            log_error(result.error);
        } else if (!result.cached) {
            ++stale;
            fmt::print("{}\n", printable(fmt::format("would bake {} -> {}: {}", path_text(result.job.input),
                                                     path_text(result.job.output), result.reason)));
        }
    }
    log_leftovers(batch.leftovers, arguments);
    log_progress(fmt::format("{} to bake, {} up to date", stale, batch.results.size() - stale - missing));
    return missing > 0 ? kFileFailed : kDone;
}

/// Says what the bakes added to their sources. Returns whether there is a flaw that no baseline accepts.
bool log_flaws(const Batch& batch, bool strict) {
    bool found = false;
    std::size_t accepted = 0;
    for (const FileResult& result : batch.results) {
        if (result.failure != Failure::none) continue;
        for (const Flaw& flaw : result.flaws) {
            const std::string text = fmt::format("{}: {}", path_text(result.job.input), flaw.text);
            found = found || !flaw.is_accepted;
            if (flaw.is_accepted) {
                ++accepted;
                log_note(Severity::detail, text + "; the baseline accepts it");
            } else if (strict) {
                log_error(printable(text));
            } else if (!flaw.is_miss) {  // A miss has had a warning of its own.
                log_note(Severity::warning, text);
            }
        }
    }
    if (accepted > 0) log_progress(fmt::format("the baseline accepts {} of the faults and missed goals", accepted));
    return found;
}

void write_extras(const Arguments& arguments, const Batch& batch) {
    if (!arguments.report.empty()) write_files({{path_from_text(arguments.report), bake_report(batch.results)}});
    if (arguments.depfile.empty()) return;
    const DepfileStyle style = arguments.depfile_style.empty()     ? DepfileStyle::both
                               : arguments.depfile_style == "make" ? DepfileStyle::make
                                                                   : DepfileStyle::ninja;
    Notes notes;
    write_files({{path_from_text(arguments.depfile), depfile_text(batch, style, notes)}});
    log_notes(path_from_text(arguments.depfile), notes);
    // A build tool goes by times, and would ask again and again for an output that is older than its sources.
    for (const FileResult& result : batch.results) {
        std::error_code ignored;
        for (const WrittenFile& file : result.cached ? result.written : std::vector<WrittenFile>()) {
            std::filesystem::last_write_time(file.path, std::filesystem::file_time_type::clock::now(), ignored);
        }
    }
}

}  // namespace

ExitCode run_bake(const Arguments& arguments) {
    BatchOptions options = batch_options(arguments);
    ProgressBar bar;
    std::size_t total = 0;
    RunLog log;
    options.on_start = [&](std::size_t files, const Path& target_file, const Notes& notes) {
        log = {target_file, files == 1, {}};
        for (const Note& note : notes.list)
            log.on_target(note.severity, fmt::format("{}: {}", path_text(target_file), note.text));
        bar.start(total = files, !arguments.quiet && !arguments.dry_run);
    };
    options.on_result = [&](const FileResult& result) {
        bar.hide();
        if (!arguments.dry_run) log_result(result, log);
        bar.advance(!result.cached);
    };
    const Batch batch = run_batch(options);
    if (arguments.dry_run) return print_plan(batch, arguments);
    log_warnings(batch, log);
    write_extras(arguments, batch);

    const auto count = [&](auto holds) {
        return static_cast<std::size_t>(std::count_if(batch.results.begin(), batch.results.end(), holds));
    };
    const std::size_t unmatched = count([](const FileResult& result) { return result.unmatched; });
    const std::size_t cached = count([](const FileResult& result) { return result.cached && !result.unmatched; });
    const std::size_t failed = count([](const FileResult& result) { return result.failure != Failure::none; });
    if (!batch.no_match.empty()) throw UsageError(batch.no_match);
    const auto held_back = std::find_if(batch.results.begin(), batch.results.end(),
                                        [](const FileResult& result) { return result.failure == Failure::held_back; });
    if (held_back != batch.results.end()) log_error(held_back->error);
    log_leftovers(batch.leftovers, arguments);
    for (const std::string& warning : batch.warnings) log_note(Severity::warning, warning);
    if (total != 1) {
        log_progress(fmt::format("{} baked, {} cached, {} failed{}", total - cached - failed - unmatched, cached,
                                 failed, unmatched > 0 ? fmt::format(", {} with no matching clip", unmatched) : ""));
        for (const FileResult& result : batch.results) {
            if (has_own_failure(result)) log_progress(fmt::format("failed: {}", path_text(result.job.input)));
        }
    }
    const bool is_flawed = log_flaws(batch, arguments.strict);
    if (failed == 0) return arguments.strict && is_flawed ? kFound : kDone;
    // A config that fits no input is wrong; one that fits all but some leaves those as failed files.
    return count([](const FileResult& result) { return result.failure == Failure::config; }) == total - unmatched
               ? kWrongUsage
               : kFileFailed;
}

}  // namespace rigbake::cli
