#include "rigbake/bake/review.hpp"

#include "rigbake/bake/inputs.hpp"
#include "rigbake/bake/source.hpp"
#include "rigbake/base/memory_files.hpp"
#include "rigbake/base/parallel.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/body/hierarchy.hpp"

namespace rigbake {
namespace {

/// By relative path, or else by the same path with another extension.
std::vector<FileReview> pair_folders(const Path& golden, const Path& other) {
    std::map<Path, FileReview> pairs;
    for (const Input& input : list_folder(golden, other))
        pairs[input.relative] = {path_text(input.relative), other / input.relative, input.path};
    for (const Input& input : list_folder(other, golden)) {
        if (pairs.contains(input.relative)) continue;
        const Path stem = Path(input.relative).replace_extension();
        const auto renamed = std::find_if(pairs.lower_bound(stem), pairs.end(), [&](const auto& pair) {
            return Path(pair.first).replace_extension() == stem && !is_file(pair.second.path);
        });
        if (renamed != pairs.end()) {
            renamed->second.path = input.path;
        } else {
            pairs[input.relative] = {path_text(input.relative), input.path, golden / input.relative};
        }
    }
    std::vector<FileReview> reviews;
    for (auto& pair : pairs) reviews.push_back(std::move(pair.second));
    return reviews;
}

/// Runs `review` on each file. One that throws fails alone.
template <class Review>
void review_each(std::vector<FileReview>& files, Review review) {
    SpareThreads spare{core_count() - 1};
    parallel_for(&spare, files.size(), [&](std::size_t i) {
        try {
            review(files[i], spare);
        } catch (const FileError& error) {
            files[i].error = error.what();
        } catch (const UsageError& error) {
            if (files.size() == 1) throw;
            files[i].error = error.what();
        } catch (const std::exception& error) {
            files[i].error = fmt::format("{}: it could not be read ({}); the file may be damaged",
                                         path_text(files[i].path), error.what());
        }
    });
}

/// Those that are no morph weights. Returns how many there were.
std::size_t drop_custom_curves(std::vector<Clip>& clips) {
    std::size_t count = 0;
    for (Clip& clip : clips)
        count += std::erase_if(clip.curves, [](const Curve& curve) { return curve.morph_joint == kNoJoint; });
    return count;
}

bool saw_nothing(const std::vector<FileReview>& files) {
    return std::all_of(files.begin(), files.end(), [](const FileReview& file) {
        return file.clips.empty() && file.error.empty() && file.findings.empty();
    });
}

/// Nothing is written, so buffers may come from anywhere.
std::vector<Clip> read_clips_at(const Asset& asset, double fps) {
    Notes repeated;
    const FileScope scope({asset.memory});
    return read_asset(asset.path, {.fps = fps, .allow_outside_files = true, .keep_non_finite = true}, repeated).clips;
}

/// glTF declares no rate, and keys that are this far apart are read as poses, with frames put between them.
constexpr double kSlowestInferredFps = 10;
constexpr double kFinestFps = 480;

/// Reads a glTF's clips at the rate that the other side declares for them, where that is too slow to be inferred.
void adopt_slow_rates(Asset& asset, const Asset& other) {
    const std::vector<int> matches = match_clips(asset.clips, other.clips);
    std::map<double, std::vector<Clip>> by_rate;
    for (std::size_t i = 0; i < matches.size() && asset.gltf && !other.gltf; ++i) {
        const double fps = matches[i] < 0 ? kSlowestInferredFps : other.clips[matches[i]].fps;
        if (fps >= kSlowestInferredFps) continue;
        if (!by_rate.contains(fps)) by_rate[fps] = read_clips_at(asset, fps);
        if (by_rate[fps].size() == asset.clips.size()) asset.clips[i] = std::move(by_rate[fps][i]);
    }
}

/// `clip` on its frames, with each channel marked as held that changes no more often in `fine`, a closer sampling.
/// A reader marks a channel only when all that it is computed from is held.
Clip with_held_keys(Clip clip, const Clip& fine) {
    const auto mark = []<class T>(Channel<T>& channel, const Channel<T>& closer) {
        const auto changes = [](const std::vector<T>& values) {
            std::size_t count = 0;
            for (std::size_t i = 1; i < values.size(); ++i) count += values[i] == values[i - 1] ? 0 : 1;
            return count;
        };
        channel.stepped = channel.stepped || changes(closer.values) <= changes(channel.values);
    };
    for (std::size_t j = 0; j < clip.tracks.size() && fine.frames > 2 * clip.frames; ++j) {
        mark(clip.tracks[j].translation, fine.tracks[j].translation);
        mark(clip.tracks[j].rotation, fine.tracks[j].rotation);
        mark(clip.tracks[j].scale, fine.tracks[j].scale);
    }
    return clip;
}

}  // namespace

MotionDifference compare_assets(Asset first, Asset second, const Tolerances& tolerances, Notes& notes) {
    adopt_slow_rates(first, second);
    adopt_slow_rates(second, first);
    double fastest = 1;
    for (const Asset* asset : {&first, &second}) {
        for (const Clip& clip : asset->clips) fastest = std::max(fastest, clip.fps);
    }
    const bool crosses_formats = (first.format == Format::fbx) != (second.format == Format::fbx);
    std::array<std::vector<Clip>, 2> fine;
    std::size_t dropped = 0;
    for (std::size_t side = 0; side < 2; ++side) {
        Asset& asset = side == 0 ? first : second;
        // BVH has only frames.
        if (asset.format != Format::bvh) {
            try {
                fine.at(side) = read_clips_at(asset, std::min(kLooksPerFrame * fastest, kFinestFps));
            } catch (const FileError&) {
                notes.warn("{} is too long to sample between its frames, so its splines are compared on them only",
                           path_text(asset.path));
            }
        }
        if (fine.at(side).size() != asset.clips.size()) fine.at(side).clear();
        // An engine resamples FBX on its frames, and its Euler curves match no other format's.
        for (std::size_t i = 0; crosses_formats && asset.format == Format::fbx && i < fine.at(side).size(); ++i)
            fine.at(side)[i] = with_held_keys(asset.clips[i], fine.at(side)[i]);
        if (crosses_formats) dropped += drop_custom_curves(asset.clips) + drop_custom_curves(fine.at(side));
    }
    if (dropped > 0) notes.note("custom curves do not cross formats, so they are not compared");
    return compare_motion({first.skeleton, first.clips, fine[0]}, {second.skeleton, second.clips, fine[1]}, tolerances);
}

std::vector<FileReview> diff_paths(const Path& golden, const Path& other, const Tolerances& tolerances) {
    if (!(tolerances.position_mm >= 0 && tolerances.rotation_deg >= 0))
        throw UsageError("a tolerance is below zero or no number; give 0 or more");
    const bool folders = is_folder(golden) && is_folder(other);
    if (!folders && (is_folder(golden) || is_folder(other))) {
        const Path& odd = is_folder(golden) ? other : golden;
        if (!is_file(odd)) fail("{}: there is no such folder; check the path", path_text(odd));
        throw UsageError(fmt::format("{} and {}: one is a folder and one a file; name two of a kind", path_text(golden),
                                     path_text(other)));
    }
    std::vector<FileReview> files =
        folders ? pair_folders(golden, other) : std::vector<FileReview>{{path_text(other), other, golden}};
    review_each(files, [&](FileReview& file, SpareThreads& /*spare*/) {
        if (folders && !is_broken_link(file.golden) && !is_broken_link(file.path) &&
            !(is_file(file.golden) && is_file(file.path))) {
            file.findings.push_back(is_file(file.path) ? Finding{"new_file", "the file is new"}
                                                       : Finding{"missing_file", "the file is missing"});
            return;
        }
        // Nothing is written, so buffers may come from anywhere.
        const ReadOptions options{.allow_outside_files = true};
        Notes of_golden;
        Asset a = read_asset(file.golden, options, of_golden);
        Asset b = read_asset(file.path, options, file.notes);
        for (const Note& note : of_golden.list)
            file.notes.add(note.severity, fmt::format("in {}: {}", path_text(file.golden), note.text));
        MotionDifference difference = compare_assets(std::move(a), std::move(b), tolerances, file.notes);
        file.findings = std::move(difference.findings);
        for (ClipDifference& clip : difference.clips) {
            file.clips.push_back({clip.name, std::move(clip.findings)});
            if (std::min(clip.first, clip.second) >= 0) file.clips.back().worst = {clip.position_mm, clip.rotation_deg};
        }
    });
    if (saw_nothing(files))
        throw UsageError(fmt::format("{} and {} hold no clips, so there is nothing to compare; check the paths",
                                     path_text(golden), path_text(other)));
    return files;
}

void check_file(const Config& config, const decltype(LayerContext::load)& load, SpareThreads* spare, FileReview& file) {
    SourceSettings settings = judging_settings(config);
    settings.read.keep_non_finite = true;
    Asset asset = read_source(file.path, settings, file.notes);
    const Character character = characterise_asset(asset, settings, file.notes);
    if (!anatomical(character).rig.has_legs() && !asset.clips.empty())
        file.notes.note("its legs were not found, so it is not judged against the ground");
    Judge judge = make_judge(config, character, file.path, load);
    judge.keeps_heights = false;
    file.clips.resize(asset.clips.size());
    parallel_for(spare, asset.clips.size(), [&](std::size_t i) {
        Verdict verdict = judge_clip(judge, asset.clips[i]);
        file.clips[i] = {asset.clips[i].name, std::move(verdict.findings), std::move(verdict.quality)};
        file.clips[i].excused = std::move(verdict.excused);
    });
}

std::vector<FileReview> check_paths(const std::vector<Path>& inputs, const Config& config) {
    std::vector<FileReview> files;
    for (const Input& input : find_inputs(inputs)) files.push_back({path_text(input.path), input.path});
    MotionFiles motions(config.source.read);
    review_each(files,
                [&](FileReview& file, SpareThreads& spare) { check_file(config, std::ref(motions), &spare, file); });
    if (saw_nothing(files))
        throw UsageError(
            fmt::format("{}: there is no clip to check; name a file with animation", path_text(inputs[0])));
    for (const CheckRule& rule : config.check) {
        const auto uses_rule = [&](const FileReview& file) {
            return !file.error.empty() ||
                   std::any_of(file.clips.begin(), file.clips.end(),
                               [&](const ClipReview& clip) { return names_clip(rule.clips, clip.name, file.path); });
        };
        if (std::none_of(files.begin(), files.end(), uses_rule))
            files[0].notes.warn("{}/clips: no clip or file name matches {}", rule.place, quoted_list(rule.clips));
    }
    return files;
}

}  // namespace rigbake
