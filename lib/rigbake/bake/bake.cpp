#include "rigbake/bake/bake.hpp"

#include <nlohmann/json.hpp>

#include "rigbake/bake/read_back.hpp"
#include "rigbake/base/hash.hpp"
#include "rigbake/base/staged_files.hpp"
#include "rigbake/io/gltf/side_files.hpp"

namespace rigbake {
namespace {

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
    add_writer_notes(run, std::move(notes), first);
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

void Turn::wait() const {
    if (before != nullptr) before->passed.wait(false);
}

void Turn::pass() {
    wait();
    passed = true;
    passed.notify_all();
}

std::vector<WrittenFile> write_output(BakeRun& run, const Subject& subject, std::vector<Contribution> contributions) {
    Turn turn;
    Delivery delivery;
    write_models(subject, std::move(contributions), run, turn, delivery);
    delivery.staged.commit();
    return std::move(delivery.written);
}

void bake_output(BakeRun& run, const std::vector<FileResult*>& results, Turn& turn) {
    std::vector<Contribution> contributions(results.size());
    std::vector<PageMaterial> materials(results.size());
    Subject only_source;
    parallel_for(&run.spare_threads, results.size(), [&](std::size_t i) {
        FileResult& result = *results[i];
        Subject own;
        catch_failure({&result}, [&] {
            contributions[i] =
                bake_input(run, run.make_page != nullptr, &run.spare_threads, run.target ? own : only_source, result);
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
