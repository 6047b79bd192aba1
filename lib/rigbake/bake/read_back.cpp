#include "rigbake/bake/read_back.hpp"

#include "rigbake/bake/review.hpp"

namespace rigbake {
namespace {

/// Whether reading the output gives the very character and keys that were written, under the same rules.
bool is_written_exactly(const Config& config, const Subject& subject, Format format) {
    const auto is_gltf = [](Format own) { return own == Format::glb || own == Format::gltf; };
    const auto has_patterns = [](const auto& entry) { return !entry.clips.empty(); };
    const WriteOptions& write = config.output.write;
    return is_gltf(format) && is_gltf(subject.asset.format) && write.meshes && !write.tolerance_m &&
           subject.character.rest_source == "node pose" && subject.character.rest_is_neutral &&
           std::ranges::none_of(config.check, has_patterns) && std::ranges::none_of(config.layers, has_patterns);
}

/// Clips that share a name are taken in order, and the last are the baked ones.
void take_verdicts(std::vector<ClipReview> reviews, std::vector<ClipSummary*> clips) {
    const bool is_only_clip = reviews.size() == 1 && clips.size() == 1;  // A BVH keeps no name.
    std::reverse(clips.begin(), clips.end());
    for (ClipSummary* clip : clips) {
        const auto review = std::find_if(reviews.rbegin(), reviews.rend(), [&](const ClipReview& own) {
            return own.quality && (is_only_clip || own.name == clip->name);
        });
        if (review == reviews.rend() || !clip->after) continue;
        Verdict& verdict = *clip->after;
        verdict.quality.figures = std::move(review->quality->figures);
        verdict.findings = std::move(review->findings);
        verdict.excused = std::move(review->excused);
        review->quality.reset();
    }
}

}  // namespace

void judge_as_written(const Config& config, const Subject& subject, const std::vector<FileResult*>& results,
                      const std::vector<std::string>& judged_names, SpareThreads* spare) {
    std::map<Path, std::vector<ClipSummary*>> clips_of;
    std::vector<std::string> names;
    for (FileResult* result : results) {
        for (ClipSummary& clip : result->clips) {
            clips_of[clip.output.empty() ? result->job.output : clip.output].push_back(&clip);
            names.push_back(clip.name);
        }
    }
    if (names == judged_names && is_written_exactly(config, subject, results[0]->job.format)) return;
    const std::vector<std::pair<Path, std::vector<ClipSummary*>>> files(clips_of.begin(), clips_of.end());
    std::vector<std::string> errors(files.size());
    MotionFiles motions(config.source.read);
    Config reading = config;
    reading.source.read.allow_outside_files = true;  // Its textures may be linked where the input had them.
    parallel_for(spare, files.size(), [&](std::size_t i) {
        if (!is_file(files[i].first)) return;  // A pipe cannot be read again.
        FileReview file{"", files[i].first};
        try {
            check_file(reading, std::ref(motions), spare, file);
            take_verdicts(std::move(file.clips), files[i].second);
        } catch (const std::runtime_error& error) {
            errors[i] = error.what();
        }
    });
    for (const std::string& error : errors) {
        if (!error.empty())
            results[0]->notes.note(
                "check cannot read the output with this config, so its findings are those of the clips before they "
                "were written: {}",
                error);
    }
}

}  // namespace rigbake
