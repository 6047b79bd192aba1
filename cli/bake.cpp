#include "rigbake/bake/bake.hpp"

#include "commands.hpp"
#include "log.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/report/json_report.hpp"

namespace rigbake::cli {
namespace {

/// The config with the flags laid over it.
Config settings_for(const BakeArguments& arguments) {
    Config config = arguments.config.empty() ? Config() : load_config(path_from_text(arguments.config));
    if (!arguments.format.empty()) config.output.format = format_of("a." + arguments.format);
    if (arguments.fps) {
        if (!(*arguments.fps >= kFpsRange.low && *arguments.fps <= kFpsRange.high)) {
            throw UsageError(fmt::format("--fps {:g} is out of range; use {:g} to {:g}", *arguments.fps, kFpsRange.low,
                                         kFpsRange.high));
        }
        config.source.read.fps = arguments.fps;
    }
    if (!arguments.target.empty()) config.retarget.target = path_from_text(arguments.target);
    complete_config(config);
    return config;
}

void log_result(const FileResult& result) {
    log_notes(result.job.input, result.notes);
    if (result.failure != Failure::none) log_error(result.error);
    if (result.written.empty()) return;
    for (const ClipSummary& clip : result.clips) {
        std::string text = fmt::format("clip \"{}\": {} frames at {:.5g} fps", clip.name, clip.frames, clip.fps);
        if (clip.footsteps) text += fmt::format(", {} contacts", clip.footsteps->steps.size());
        if (clip.aim) text += fmt::format(", gaze within {:.3f} degrees", clip.aim->worst_miss / kDegree);
        log_note(Severity::detail, text);
    }
    const std::size_t count = result.clips.size();
    const bool split = count > 1 && !result.clips[0].output.empty();
    log_progress(fmt::format("baked {} -> {}{} ({} {})", path_text(result.job.input),
                             path_text(split ? result.clips[0].output : result.written.back()),
                             split ? " and so on" : "", count, count == 1 ? "clip" : "clips"));
}

void warn_of_idle_layers(const Config& config, const std::vector<FileResult>& results) {
    for (std::size_t i = 0; i < config.layers.size(); ++i) {
        const Layer& layer = config.layers[i];
        const auto accounts_for_it = [&](const FileResult& result) {
            return result.layers_used[i] || result.failure != Failure::none;
        };
        if (layer.clips.empty() || std::any_of(results.begin(), results.end(), accounts_for_it)) continue;
        log_note(Severity::warning, fmt::format("{}/clips: no clip or file name matches {}, so this layer did nothing",
                                                layer.place, quoted_list(layer.clips)));
    }
}

}  // namespace

ExitCode run_bake(const BakeArguments& arguments) {
    const Config config = settings_for(arguments);
    std::vector<Path> inputs;
    inputs.reserve(arguments.inputs.size());
    for (const std::string& input : arguments.inputs) inputs.push_back(path_from_text(input));
    const std::vector<Job> jobs = plan_jobs(inputs, path_from_text(arguments.output), config);
    if (!arguments.format.empty() && jobs[0].format != config.output.format) {
        throw UsageError(fmt::format("--format {} disagrees with the name {}; drop the flag, or change the extension",
                                     arguments.format, arguments.output));
    }

    Notes target_notes;
    BakeRun run = start_run(config, jobs, arguments.clips, target_notes);
    log_notes(config.retarget.target.value_or(""), target_notes);
    const Path report = path_from_text(arguments.report);
    const auto check_report = [&] {
        if (report.empty() || !run.protected_files.contains(real_path(report))) return;
        throw UsageError(fmt::format("{}: the report would overwrite an input or an output; choose another --report",
                                     arguments.report));
    };
    check_report();

    const std::vector<FileResult> results = bake_files(jobs, run, log_result);
    check_report();
    if (!report.empty()) write_files({{report, bake_report(results)}});

    const auto count = [&](auto holds) {
        return static_cast<std::size_t>(std::count_if(results.begin(), results.end(), holds));
    };
    const std::size_t unmatched = count([](const FileResult& result) { return result.unmatched; });
    const std::size_t failed = count([](const FileResult& result) { return result.failure != Failure::none; });
    if (unmatched == results.size()) throw UsageError(results[0].error);
    warn_of_idle_layers(config, results);
    if (results.size() > 1) {
        log_progress(fmt::format("{} baked, {} failed{}", results.size() - failed - unmatched, failed,
                                 unmatched > 0 ? fmt::format(", {} with no matching clip", unmatched) : ""));
    }
    // A config that fits no input is wrong; one that fits all but some leaves those as failed files.
    if (count([](const FileResult& result) { return result.failure == Failure::config; }) == results.size() - unmatched)
        return kWrongUsage;
    return failed > 0 ? kFileFailed : kDone;
}

}  // namespace rigbake::cli
