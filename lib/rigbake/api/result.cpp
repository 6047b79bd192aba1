#include "rigbake/api/result.hpp"

#include <nlohmann/json.hpp>

#include "rigbake/bake/read_back.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/report/json_report.hpp"
#include "rigbake/report/preview.hpp"

namespace rigbake::api {
namespace {

/// A copy of a bake's clips and results, on its way to one output.
struct Draft {
    std::vector<FileResult> results;
    std::vector<Contribution> contributions;  ///< Of the results that have a selected clip.

    Draft(const Result::State& state, const Path& output) : results(state.results) {
        const std::optional<Format> format = format_of(output);
        if (!is_writable(format))
            throw UsageError(fmt::format("{}: rigbake writes .glb, .gltf, .fbx, .bvh and .vrma; choose one of those",
                                         path_text(output)));
        for (std::size_t i = 0; i < results.size(); ++i) {
            results[i].job.output = results[i].job.page = output;
            results[i].job.format = *format;
            if (results[i].unmatched) continue;
            contributions.push_back(state.contributions[i]);
            contributions.back().result = &results[i];
        }
    }
};

std::string source_name(const Result::State& state) {
    return path_text(state.results[0].job.input);
}

/// After the source, or after the target that several are merged into.
Path output_name(const Result::State& state, const std::string& format) {
    const Config& config = state.pipeline.config;
    const Path& named_after = config.retarget.merge ? state.subject().asset.path : state.results[0].job.input;
    const std::string_view usual = format_name(config.output.format.value_or(Format::glb));
    return path_from_bytes(fmt::format("{}.{}", path_text(named_after.stem()), format.empty() ? usual : format));
}

Messages messages_of(const Result::State& state, const std::vector<FileResult>& results) {
    Messages messages;
    const Path target = state.pipeline.config.retarget.target.value_or("");
    add_messages(target, state.target_notes, messages);
    for (const FileResult& result : results) {
        add_messages(result.job.input, result.notes, messages, target);
        // A missed goal has a warning of its own.
        for (const Flaw& flaw : flaws_of(result.clips)) {
            if (!flaw.is_miss) add_messages(result.job.input, {{{Severity::warning, flaw.text}}}, messages);
        }
    }
    for (const std::string& warning : idle_pattern_warnings(state.pipeline, results))
        messages.warnings.push_back(valid_utf8(warning));
    return messages;
}

std::vector<Clip> dense_clips(const Result::State& state) {
    Draft draft(state, output_name(state, "glb"));
    std::vector<rigbake::Clip> named;
    for (OutputPart& part : arrange_output(state.pipeline, state.subject(), std::move(draft.contributions)).parts)
        std::move(part.clips.begin(), part.clips.end(), std::back_inserter(named));
    // The target's own clips, if they are kept, come first.
    std::size_t next = named.size();
    for (const FileResult& result : draft.results) next -= result.clips.size();
    std::vector<Clip> clips;
    for (const FileResult& result : draft.results) {
        for (const ClipSummary& summary : result.clips)
            clips.push_back(public_clip(state.subject().asset.skeleton, std::exchange(named[next++], {}), summary));
    }
    return clips;
}

/// Gives the results the verdicts that `check` has for `files`.
void judge_encoded(const Result::State& state, const std::vector<EncodedFile>& files,
                   std::vector<FileResult>& results) {
    const auto memory = std::make_shared<MemoryFiles>();
    FilePlaces places{state.config_memory};
    for (const EncodedFile& file : files) {
        memory->add(path_from_bytes(file.name), file.bytes);
        places.inputs[path_from_bytes(file.name)] = memory;
    }
    std::vector<FileResult*> baked;
    std::vector<std::string> judged_names;
    for (std::size_t i = 0; i < results.size(); ++i) {
        if (!results[i].unmatched) baked.push_back(&results[i]);
        for (const ClipSummary& clip : state.results[i].clips) judged_names.push_back(clip.name);
    }
    const FileScope scope(std::move(places));
    judge_as_written(state.pipeline.config, state.subject(), baked, judged_names, nullptr);
    for (FileResult* result : baked) result->clips_text = json_text(clips_json(result->clips), -1);
}

}  // namespace

const std::vector<Joint>& Result::joints() const {
    return state_->joints.get([&] { return public_joints(state_->subject().asset.skeleton); });
}

const std::vector<Clip>& Result::clips() const {
    const std::vector<Clip>* clips = nullptr;
    with_public_errors(source_name(*state_), [&] { clips = &state_->clips.get([&] { return dense_clips(*state_); }); });
    return *clips;
}

Messages Result::messages() const {
    return messages_of(*state_, state_->results);
}

Encoded Result::encode(const EncodeOptions& options) const {
    const State& state = *state_;
    Encoded encoded;
    with_public_errors(source_name(state), [&] {
        if ((options.report || options.preview) && !state.pipeline.measures)
            throw UsageError("a report and a preview need the clips' figures; bake with `measure` on");
        Draft draft(state, output_name(state, options.format));
        FileResult& first = *draft.contributions[0].result;
        Output output = arrange_output(state.pipeline, state.subject(), std::move(draft.contributions));
        Notes notes;
        std::vector<EncodedFile> buffers;
        encode_output(
            state.pipeline.config, state.subject(), std::move(output), nullptr, notes,
            [&](OutputFile file, bool is_side_file) {
                (is_side_file ? buffers : encoded.files).push_back({path_text(file.path), std::move(file.bytes)});
            });
        std::move(buffers.begin(), buffers.end(), std::back_inserter(encoded.files));
        add_writer_notes(state.pipeline, std::move(notes), first);
        if (options.report || options.preview) judge_encoded(state, encoded.files, draft.results);
        if (options.report) encoded.report = bake_report(draft.results);
        for (std::size_t i = 0; options.preview && i < draft.results.size(); ++i) {
            if (draft.results[i].unmatched) continue;
            encoded.previews.push_back(
                preview_bake({state.sources[i], state.subject(), state.contributions[i].clips, draft.results[i], {}}));
        }
        encoded.messages = messages_of(state, draft.results);
    });
    return encoded;
}

Saved Result::save(const std::string& path, bool overwrite) const {
    Saved saved;
    with_public_errors(path, [&] {
        const FileScope disk({});
        BakeRun run;
        static_cast<Pipeline&>(run) = state_->pipeline;
        run.named_output = path_from_bytes(path);
        run.own_files.start(std::nullopt, overwrite);
        for (const Path& file : state_->files_on_disk) run.guard.protect(file);
        Draft draft(*state_, run.named_output);
        for (FileResult& result : draft.results) result.notes.consulted.clear();  // Some were never on the disk.
        for (const WrittenFile& file : write_output(run, state_->subject(), std::move(draft.contributions)))
            saved.paths.push_back(path_text(file.path));
        saved.messages = messages_of(*state_, draft.results);
    });
    return saved;
}

}  // namespace rigbake::api
