#pragma once

#include "rigbake/bake/leftovers.hpp"
#include "rigbake/rigbake.hpp"

namespace rigbake {

struct Batch;

/// What the command line can ask beyond the library's interface.
struct BatchOptions : BakeOptions {
    bool dry_run = false;
    bool prune = false;
    int shard = 1;  ///< From 1 to `shard_count`.
    int shard_count = 1;
    bool measures = false;
    Path baseline;  ///< An earlier report, whose flaws are accepted.
    std::function<std::string(const BakedPair&)> make_page;
    std::function<std::string(const Batch&)> make_index;  ///< Of the pages, when there can be several.
    std::vector<Path> extra_outputs;  ///< Reports and the like, which must not take the place of another file.

    std::function<void(std::size_t files, const Path& target, const Notes& target_notes)> on_start;
    /// Called with each result as soon as it is final, by one thread at a time.
    std::function<void(const FileResult&)> on_result;
};

struct Batch {
    Path folder;                       ///< That holds the outputs.
    std::vector<FileResult> results;   ///< In the order of the inputs.
    std::vector<Path> shared_sources;  ///< The configs, the target and whatever they name.
    std::vector<std::string> warnings;
    std::string no_match;  ///< The error, when no input of any shard has a clip that --clip selects.
    Leftovers leftovers;   ///< Already deleted, if that was asked for.
    Path index;            ///< Of the pages, if one is written.
};

/// Throws when the options, the config or the target are wrong, before any work. A file's failure is in its result.
[[nodiscard]] Batch run_batch(const BatchOptions& options);

}  // namespace rigbake
