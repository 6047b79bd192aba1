#pragma once

#include "rigbake/bake/bake.hpp"
#include "rigbake/bake/maker.hpp"

namespace rigbake {

/// What each output was made from is kept in a small file of its own, so that runs and shards can share a folder. It
/// goes by hashes of contents and relative paths: a library keeps its cache when it is copied or checked out again.
struct Cache {
    Path folder;  ///< That holds the outputs.
    Maker maker;
    std::string program;  ///< Hashes of what all outputs depend on.
    std::string settings;
    std::string target;
    std::vector<std::string> target_files;
    std::vector<Path> named_files;  ///< By the config or the flags, the target among them.
};

/// `target_files` are those that reading the target consulted.
[[nodiscard]] Cache open_cache(const Maker& maker, const BakeRun& run, const std::vector<std::string>& target_files);

/// What is known of one output before it is baked.
struct CacheLookup {
    std::vector<std::string> inputs;  ///< A hash of each.
    std::filesystem::file_time_type started;
    std::string reason;          ///< Why it has to be baked; empty when it is up to date.
    bool lacks_details = false;  ///< It is up to date, but the run wants figures or pages that were not kept.
    bool maker_changed = false;  ///< It is up to date, but its entry describes another maker, or other places.
};

/// When the output is up to date, and nothing is lacking, the results are filled in as they were when it was baked.
[[nodiscard]] CacheLookup look_up(const Cache& cache, const BakeRun& run, const std::vector<FileResult*>& results);

/// Also lists the files that the output had and no longer has. A cache that cannot be written is only a slower next
/// run, so this does not throw.
void remember(const Cache& cache, const CacheLookup& lookup, const std::vector<FileResult*>& results);

/// Records an index of pages, so that it can be pruned with the last of them. It does not throw either.
void remember_index(const Path& folder, const WrittenFile& index);

}  // namespace rigbake
