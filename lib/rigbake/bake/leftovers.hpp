#pragma once

#include "rigbake/bake/cache.hpp"

namespace rigbake {

/// What the same maker wrote into the plan's folder before, by the cache's entries, and no longer gives: its input has
/// gone, or is baked to other files now.
struct Leftovers {
    std::vector<Path> files;
    std::vector<Path> altered;           ///< Those that somebody has changed since, which are never deleted.
    std::vector<Path> entries;           ///< Of the cache, that list nothing else.
    std::vector<Path> of_unknown_maker;  ///< Other files, whose entries do not say which bake they are from.
};

/// `results` are those of this shard. `guard` knows the files that the run reads and writes.
[[nodiscard]] Leftovers find_leftovers(const Maker& maker, const Plan& plan, const std::vector<FileResult>& results,
                                       WriteGuard& guard);

/// Deletes the files, their entries, and the subfolders of `folder` that this empties. Throws a FileError.
void prune(const Leftovers& leftovers, const Path& folder);

}  // namespace rigbake
