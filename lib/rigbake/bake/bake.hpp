#pragma once

#include <mutex>
#include <set>

#include "rigbake/bake/result.hpp"
#include "rigbake/bake/source.hpp"
#include "rigbake/base/parallel.hpp"

namespace rigbake {

/// One input's part of a bake, for a preview page.
struct BakedPair {
    const Subject& source;
    const Subject& subject;  ///< The source again, or the target.
    const std::vector<BakedClip>& clips;
    const FileResult& result;
};

/// What the files of one run share.
struct BakeRun {
    Config config;
    std::vector<std::string> clip_patterns;  ///< None selects every clip.
    bool measures = false;                   ///< Each clip's quality is wanted.
    std::function<std::string(const BakedPair&)> make_page;
    std::optional<Subject> target;
    SpareThreads spare_threads;

    std::mutex mutex;
    std::set<std::string> protected_files;  ///< Real paths that may not be written: inputs, and this run's outputs.
};

/// Keeps the run from writing to `path`. False if it already was kept from it.
bool protect_file(BakeRun& run, const Path& path);

/// Reads, retargets, applies the layers and writes the one output of `results`, whose jobs are set: one input, or those
/// that are merged. A failure is in its result, and leaves no output behind. The output of cached results is not
/// written again.
void bake_output(BakeRun& run, const std::vector<FileResult*>& results);

}  // namespace rigbake
