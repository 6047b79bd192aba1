#include "rigbake/bake/steps.hpp"

#include "rigbake/bake/events.hpp"
#include "rigbake/bake/for_engine.hpp"
#include "rigbake/base/text.hpp"

namespace rigbake {
namespace {

/// Whether some input used the layer or pattern at `index` of `used`, or failed and so might have.
bool is_accounted_for(const std::vector<FileResult>& results, std::vector<bool> FileResult::*used, std::size_t index) {
    return std::any_of(results.begin(), results.end(), [&](const FileResult& result) {
        return result.failure != Failure::none || (index < (result.*used).size() && (result.*used)[index]);
    });
}

}  // namespace

std::string no_match_error(const Path& file, const std::vector<std::string>& patterns, const std::vector<Clip>& clips) {
    const std::vector<bool> used = patterns_used(patterns, clips);
    if (patterns.empty() || std::find(used.begin(), used.end(), true) != used.end()) return "";
    std::vector<std::string> names;
    for (const Clip& clip : clips) names.push_back(clip.name);
    const std::string suggestion = did_you_mean(patterns[0], names);
    return fmt::format(
        "{}: no clip matches --clip {}{}", path_text(file), quoted_list(patterns),
        !suggestion.empty() ? suggestion : (names.empty() ? "; it has none" : "; it has " + quoted_list(names, 8)));
}

Contribution bake_input(const Pipeline& pipeline, bool for_page, SpareThreads* spare, Subject& source,
                        FileResult& result) {
    const Config& config = pipeline.config;
    SourceSettings settings = config.source;
    settings.read.spare_threads = spare;
    parallel_for(spare, pipeline.target ? 2 : 1, [&](std::size_t task) {
        if (task == 0) source.asset = read_source(result.job.input, settings, result.notes);
        if (task == 1) fit_target(pipeline);
    });
    result.patterns_used = patterns_used(pipeline.clip_patterns, source.asset.clips);
    result.error = no_match_error(result.job.input, pipeline.clip_patterns, source.asset.clips);
    result.unmatched = !result.error.empty();
    if (result.unmatched) return {};
    // The target itself gives the model that fits the run's clips. What the config says of sources is not for it.
    if (pipeline.target && source.asset.clips.empty() && is_same_file(result.job.input, pipeline.target->asset.path) &&
        !for_page)
        return {{}, &result};
    // A plain conversion has no use for roles, so uncertainty about them is not worth a warning.
    Notes ignored;
    const bool converts = config.layers.empty() && !config.source.height_m && !pipeline.target;
    source.character = characterise_asset(source.asset, config.source, converts ? ignored : result.notes);
    result.notes.append({{}, ignored.consulted});
    std::map<int, double> stale_events = take_stale_events(config, result.job.format, source);
    std::vector<std::string> takes;
    for (const Clip& clip : source.asset.clips) takes.push_back(clip.name);
    MotionFiles motions(config.source.read);
    BakedInput baked = run_pipeline(pipeline, source, std::ref(motions), spare, result.notes);
    result.notes.append(motions.notes());
    if (takes.empty() && baked.clips.empty() && !config.layers.empty() && !source.gained_root && !config.output.engine)
        result.notes.warn("it has no clips, so there is nothing to bake");
    result.clip_count = baked.clips.size();
    result.clips = std::move(baked.summaries);
    result.layers_used = std::move(baked.layers_used);
    std::vector<bool> loops = loops_to_mark(config.output, takes, baked.clips);
    return {std::move(baked.clips), &result, std::move(stale_events), std::move(loops)};
}

void catch_failure(const std::vector<FileResult*>& results, const std::function<void()>& work) {
    const auto failed = [&](Failure failure, const std::string& error, bool names_file) {
        for (FileResult* result : results) {
            result->failure = failure;
            result->error = names_file ? error : fmt::format("{}: {}", path_text(result->job.input), error);
            result->cached = false;
            result->clips.clear();
            result->written.clear();
        }
    };
    try {
        work();
    } catch (const UsageError& error) {
        failed(Failure::config, error.what(), true);
    } catch (const FileError& error) {
        failed(Failure::file, error.what(), true);
    } catch (const std::bad_alloc&) {
        failed(Failure::file, "out of memory; bake fewer clips with --clip, or lower --fps", false);
    } catch (const std::exception& error) {
        failed(Failure::file, fmt::format("it could not be baked ({}); the file may be damaged", error.what()), false);
    }
}

void add_writer_notes(const Pipeline& pipeline, Notes notes, FileResult& result) {
    // What is written is the target's document, so what it loses is said under the target's name.
    for (Note& note : notes.list)
        note.text.insert(0, pipeline.target ? path_text(pipeline.target->asset.path) + ": " : "");
    result.notes.append(notes);
}

std::vector<std::string> idle_pattern_warnings(const Pipeline& pipeline, const std::vector<FileResult>& results) {
    std::vector<std::string> warnings;
    for (std::size_t i = 0; i < pipeline.clip_patterns.size(); ++i) {
        if (!is_accounted_for(results, &FileResult::patterns_used, i))
            warnings.push_back(fmt::format("no clip matches --clip \"{}\"", pipeline.clip_patterns[i]));
    }
    for (std::size_t i = 0; i < pipeline.config.layers.size(); ++i) {
        const Layer& layer = pipeline.config.layers[i];
        if (layer.clips.empty() || is_accounted_for(results, &FileResult::layers_used, i)) continue;
        warnings.push_back(fmt::format("{}/clips: no clip or file name matches {}, so this layer did nothing",
                                       layer.place, quoted_list(layer.clips)));
    }
    return warnings;
}

}  // namespace rigbake
