#pragma once

#include <set>

#include "rigbake/bake/jobs.hpp"
#include "rigbake/bake/source.hpp"

namespace rigbake {

/// What a report says of one clip.
struct ClipSummary {
    std::string name;
    int frames = 0;
    double fps = 0;
    double duration = 0;
    bool calibration_frame = false;
    bool loops = false;
    std::optional<Footsteps> footsteps;
    std::optional<AimResult> aim;
    Path output;  ///< Set when each clip has a file of its own.
};

[[nodiscard]] ClipSummary summarise(const BakedClip& baked);

enum class Failure { none, config, file };

struct FileResult {
    Job job;
    Failure failure = Failure::none;
    std::string error;
    std::vector<ClipSummary> clips;
    std::vector<Path> written;
    std::vector<bool> layers_used;  ///< One a layer of the config: whether any clip matched it.
    Notes notes;
    bool unmatched = false;  ///< It has no clip that --clip selects, so nothing was written.
};

/// What the files of one run share.
struct BakeRun {
    const Config& config;
    std::vector<std::string> clip_patterns;  ///< None selects every clip.
    std::set<Path> protected_files;          ///< Real paths that may not be written: inputs, and earlier outputs.
    std::optional<Subject> target;
};

/// Reads the target, if there is one, once for the whole run. Throws when it cannot be read or is no humanoid.
[[nodiscard]] BakeRun start_run(const Config& config, const std::vector<Job>& jobs,
                                std::vector<std::string> clip_patterns, Notes& target_notes);

/// Reads, retargets, applies the layers and writes. A failure is in its file's result, and leaves no output behind.
/// `done` is called with each result as soon as it is final.
[[nodiscard]] std::vector<FileResult> bake_files(const std::vector<Job>& jobs, BakeRun& run,
                                                 const std::function<void(const FileResult&)>& done);

}  // namespace rigbake
