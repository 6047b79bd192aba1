#pragma once

#include "rigbake/config/config.hpp"
#include "rigbake/io/asset.hpp"

namespace rigbake {

/// What `check` needs to judge any clip of one character and file. The config and the character must outlive it.
struct Judge {
    const Config& config;
    const Character& character;
    Path file;                          ///< For `clips` patterns.
    decltype(LayerContext::load) load;  ///< With one, a clip is judged on the ground that the config's layers give it.
    SkinSeams seams;
    bool keeps_heights = true;   ///< For a preview.
    bool findings_only = false;  ///< Figures within their limits are not wanted, which is faster.
};

[[nodiscard]] Judge make_judge(const Config& config, const Character& character, Path file,
                               decltype(LayerContext::load) load = {});
[[nodiscard]] Verdict judge_clip(const Judge& judge, const Clip& clip, QualityHints hints = {});

/// What `diff` says of two files, on and between their frames.
[[nodiscard]] MotionDifference compare_assets(Asset first, Asset second, const Tolerances& tolerances, Notes& notes);

// `diff` and `check` over files and folders. Both give the same kind of result.

struct ClipReview {
    std::string name;
    std::vector<Finding> findings;
    std::optional<Quality> quality;                 ///< From `check`.
    std::optional<std::array<Deviation, 2>> worst;  ///< From `diff`: in mm, and in degrees.
    std::vector<Finding> accepted;                  ///< Findings that a baseline already had.
};

struct FileReview {
    std::string name;
    Path path;          ///< The file that is judged: for `diff` the second, which may not exist.
    Path golden;        ///< For `diff`: the first, likewise.
    std::string error;  ///< It could not be read.
    std::vector<Finding> findings;
    std::vector<ClipReview> clips;
    Notes notes;

    [[nodiscard]] bool has_findings() const {
        return !findings.empty() ||
               std::any_of(clips.begin(), clips.end(), [](const ClipReview& clip) { return !clip.findings.empty(); });
    }
};

/// Two files, or two folders. Throws a UsageError when neither side has a clip.
[[nodiscard]] std::vector<FileReview> diff_paths(const Path& golden, const Path& other, const Tolerances& tolerances);

/// Throws a UsageError when there is no clip to judge.
[[nodiscard]] std::vector<FileReview> check_paths(const std::vector<Path>& inputs, const Config& config);

/// Moves to `accepted` each finding that `baseline`, an earlier result of `check --json`, has for the same file, clip
/// and kind at no smaller a size. Throws a UsageError when it is no such result.
void apply_baseline(const Path& baseline, std::vector<FileReview>& files);

}  // namespace rigbake
