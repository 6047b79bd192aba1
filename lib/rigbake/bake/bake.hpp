#pragma once

#include "rigbake/bake/own_files.hpp"
#include "rigbake/bake/steps.hpp"
#include "rigbake/bake/write_guard.hpp"

namespace rigbake {

/// One input's part of a bake, for a preview page.
struct BakedPair {
    const Subject& source;
    const Subject& subject;  ///< The source again, or the target.
    const std::vector<BakedClip>& clips;
    const FileResult& result;
    Path index;  ///< The batch's index of pages, if it has one.
};

/// What the files of one run share.
struct BakeRun : Pipeline {
    std::function<std::string(const BakedPair&)> make_page;
    Path index;
    SpareThreads spare_threads;
    WriteGuard guard;
    OwnFiles own_files;
    Path named_output;  ///< The one file whose name the user gave, which is replaced whoever wrote it.
};

/// Inputs whose clips could be given the same file claim their names in the inputs' order, so that which of them is
/// refused does not depend on the threads.
struct Turn {
    Turn* before = nullptr;  ///< The last earlier input that could want the same names.
    std::atomic<bool> passed = false;

    void wait() const;
    /// Lets the next one go, once all earlier ones have gone. It may be called again.
    void pass();
};

/// Reads, runs the pipeline and writes the one output of `results`, whose jobs are set: one input, or those that are
/// merged. A failure is in its result, and leaves the old output as it was. The output of cached results is not written
/// again.
void bake_output(BakeRun& run, const std::vector<FileResult*>& results, Turn& turn);

/// Writes the models of clips that were baked earlier, under the same guards. Throws when that is refused or fails.
std::vector<WrittenFile> write_output(BakeRun& run, const Subject& subject, std::vector<Contribution> contributions);

}  // namespace rigbake
