#pragma once

#include "rigbake/bake/judge.hpp"
#include "rigbake/io/asset.hpp"

namespace rigbake {

/// What `diff` says of two files, on and between their frames.
[[nodiscard]] MotionDifference compare_assets(Asset first, Asset second, const Tolerances& tolerances, Notes& notes);

// `diff` and `check` over files and folders. Both give the same kind of result.

struct ClipReview {
    std::string name;
    std::vector<Finding> findings;
    std::optional<Quality> quality;                 ///< From `check`.
    std::optional<std::array<Deviation, 2>> worst;  ///< From `diff`: in mm, and in degrees.
    std::vector<Finding> accepted;                  ///< Findings that a baseline already had.
    std::vector<Finding> excused;                   ///< Those that a word of its name excuses.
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

/// Reads the file at `file.path`, and fills in its clips and notes. Throws when it cannot be read with this config.
void check_file(const Config& config, const decltype(LayerContext::load)& load, SpareThreads* spare, FileReview& file);

/// Throws a UsageError when there is no clip to judge.
[[nodiscard]] std::vector<FileReview> check_paths(const std::vector<Path>& inputs, const Config& config);

}  // namespace rigbake
