#include "rigbake/bake/bake.hpp"

#include <nlohmann/json.hpp>

#include "rigbake/bake/events.hpp"
#include "rigbake/bake/for_engine.hpp"
#include "rigbake/bake/output.hpp"
#include "rigbake/bake/read_back.hpp"
#include "rigbake/base/hash.hpp"
#include "rigbake/base/staged_files.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/io/gltf/side_files.hpp"

namespace rigbake {
namespace {

/// Reads an input into `source`, and gives its clips as they will be written.
Contribution bake_input(BakeRun& run, Subject& source, FileResult& result) {
    const Config& config = run.config;
    SourceSettings settings = config.source;
    settings.read.spare_threads = &run.spare_threads;
    parallel_for(&run.spare_threads, run.target ? 2 : 1, [&](std::size_t task) {
        if (task == 0) source.asset = read_source(result.job.input, settings, result.notes);
        if (task == 1) fit_target(run);
    });
    result.patterns_used = patterns_used(run.clip_patterns, source.asset.clips);
    result.error = no_match_error(result.job.input, run.clip_patterns, source.asset.clips);
    result.unmatched = !result.error.empty();
    if (result.unmatched) return {};
    // The target itself gives the model that fits the run's clips. What the config says of sources is not for it.
    if (run.target && source.asset.clips.empty() && is_same_file(result.job.input, run.target->asset.path) &&
        !run.make_page)
        return {{}, &result};
    // A plain conversion has no use for roles, so uncertainty about them is not worth a warning.
    Notes ignored;
    const bool converts = config.layers.empty() && !config.source.height_m && !run.target;
    source.character = characterise_asset(source.asset, config.source, converts ? ignored : result.notes);
    result.notes.append({{}, ignored.consulted});
    std::map<int, double> stale_events = take_stale_events(config, result.job.format, source);
    std::vector<std::string> takes;
    for (const Clip& clip : source.asset.clips) takes.push_back(clip.name);
    MotionFiles motions(config.source.read);
    BakedInput baked = run_pipeline(run, source, std::ref(motions), &run.spare_threads, result.notes);
    result.notes.append(motions.notes());
    if (takes.empty() && baked.clips.empty() && !config.layers.empty() && !source.gained_root && !config.output.engine)
        result.notes.warn("it has no clips, so there is nothing to bake");
    result.clip_count = baked.clips.size();
    result.clips = std::move(baked.summaries);
    result.layers_used = std::move(baked.layers_used);
    std::vector<bool> loops = loops_to_mark(config.output, takes, baked.clips);
    return {std::move(baked.clips), &result, std::move(stale_events), std::move(loops)};
}

/// Turns whatever `work` throws into the failure of `results`.
template <class Work>
void catch_failure(const std::vector<FileResult*>& results, Work work) {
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

/// A merge that lacks an input would take the place of a whole one. Returns whether any input failed.
bool hold_back_if_incomplete(const std::vector<FileResult*>& results) {
    const auto failed = std::find_if(results.begin(), results.end(),
                                     [](const FileResult* result) { return result->failure != Failure::none; });
    if (failed == results.end()) return false;
    for (FileResult* result : results) {
        if (result->failure != Failure::none || result->unmatched) continue;
        result->failure = Failure::held_back;
        result->error =
            fmt::format("{}: left as it was, since {} could not be merged into it; mend or remove that input",
                        path_text(result->job.output), path_text((*failed)->job.input));
        result->cached = false;
        result->clips.clear();
    }
    return true;
}

/// An output's files, on their way to the disk.
struct Delivery {
    StagedFiles staged;
    std::vector<WrittenFile> written;
};

void write_models(const Subject& subject, std::vector<Contribution> contributions, BakeRun& run, Turn& turn,
                  Delivery& delivery) {
    FileResult& first = *contributions[0].result;
    for (const Contribution& made : contributions) run.guard.protect_consulted(made.result->notes);
    Output output = arrange_output(run, subject, std::move(contributions));
    // The writer would name the target, whose document it is given.
    if (output.format == Format::bvh && output.parts[0].clips.size() > 1)
        fail("{}: BVH holds one clip, and there are {}; choose one with --clip, or set output.split_clips",
             path_text(first.job.input), output.parts[0].clips.size());
    turn.wait();
    for (const OutputPart& part : output.parts) run.guard.claim(part.path, first.job.input);
    turn.pass();
    std::map<Path, Path> model_of_buffer;
    for (const OutputPart& part : output.parts) {
        model_of_buffer[gltf::buffer_beside(part.path)] = part.path;
        if (first.cached) continue;
        if (part.path != run.named_output) run.own_files.require_own(part.path);
        if (part.clips.empty()) run.own_files.require_no_clips(part.path, first.job.input);
    }
    Notes notes;
    const auto deliver = [&](OutputFile file, bool is_side_file) {
        const std::string hash = hash_bytes(file.bytes);
        if (is_side_file) {
            run.guard.claim_side_file(file.path, first.job.input);
            run.own_files.require_own_buffer(file.path, hash, model_of_buffer.at(file.path));
        }
        delivery.written.push_back({file.path, hash});
        if (!first.cached) delivery.staged.add(std::move(file));
    };
    encode_output(run.config, subject, std::move(output), &run.spare_threads, notes, deliver);
    // What is written is the target's document, so what it loses is said under the target's name.
    for (Note& note : notes.list) note.text.insert(0, run.target ? path_text(subject.asset.path) + ": " : "");
    first.notes.append(notes);
}

/// What a page shows of one input, kept until its clips have their last names and verdicts.
struct PageMaterial {
    Subject source;  ///< Unless it is the output's subject too.
    std::vector<BakedClip> clips;
};

void write_pages(BakeRun& run, const Subject& subject, const std::vector<PageMaterial>& materials,
                 const std::vector<FileResult*>& results) {
    StagedFiles staged;
    parallel_for(&run.spare_threads, results.size(), [&](std::size_t i) {
        FileResult& result = *results[i];
        if (result.unmatched) return;
        std::string page =
            run.make_page({run.target ? materials[i].source : subject, subject, materials[i].clips, result, run.index});
        result.written.push_back({result.job.page, hash_bytes(page)});
        staged.add({result.job.page, std::move(page)});
    });
    staged.commit();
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

void Turn::wait() const {
    if (before != nullptr) before->passed.wait(false);
}

void Turn::pass() {
    wait();
    passed = true;
    passed.notify_all();
}

void bake_output(BakeRun& run, const std::vector<FileResult*>& results, Turn& turn) {
    std::vector<Contribution> contributions(results.size());
    std::vector<PageMaterial> materials(results.size());
    Subject only_source;
    parallel_for(&run.spare_threads, results.size(), [&](std::size_t i) {
        FileResult& result = *results[i];
        Subject own;
        catch_failure({&result}, [&] {
            contributions[i] = bake_input(run, run.target ? own : only_source, result);
            if (!run.make_page || result.unmatched) return;
            run.guard.claim(result.job.page, result.job.input);
            run.own_files.require_own(result.job.page);
            refuse_replacing_art(result.job.page);
            materials[i] = {std::move(own), contributions[i].clips};
        });
    });
    if (hold_back_if_incomplete(results)) return;
    std::erase_if(contributions, [](const Contribution& made) { return made.result == nullptr; });
    if (contributions.empty()) return;
    std::vector<FileResult*> baked;
    std::vector<std::string> judged_names;
    for (const Contribution& made : contributions) {
        baked.push_back(made.result);
        for (const ClipSummary& clip : made.result->clips) judged_names.push_back(clip.name);
    }
    const Subject& subject = run.target ? *run.target : only_source;
    catch_failure(baked, [&] {
        Delivery delivery;
        write_models(subject, std::move(contributions), run, turn, delivery);
        delivery.staged.commit();
        if (run.measures) judge_as_written(run.config, subject, baked, judged_names, &run.spare_threads);
        for (FileResult* result : baked) {
            result->written = delivery.written;
            result->flaws = flaws_of(result->clips);
            if (run.measures) result->clips_text = json_text(clips_json(result->clips), -1);
        }
        if (run.make_page) write_pages(run, subject, materials, results);
    });
}

}  // namespace rigbake
