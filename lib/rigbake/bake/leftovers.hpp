#pragma once

#include "rigbake/bake/cache.hpp"

namespace rigbake {

/// What earlier bakes wrote into the plan's folder, by the cache's entries, and these inputs no longer give: its input
/// has gone, or is baked to other files now. The outputs of inputs that exist and are not in the plan are not among
/// them.
struct Leftovers {
    std::vector<Path> files;
    std::vector<Path> altered;  ///< Those that somebody has changed since, which are never deleted.
    std::vector<Path> entries;  ///< Of the cache, that list nothing else.
};

/// `results` are those of this shard. `guard` knows the files that the run reads and writes.
[[nodiscard]] Leftovers find_leftovers(const Plan& plan, const std::vector<FileResult>& results, WriteGuard& guard);

/// Deletes the files, their entries, and the subfolders of `folder` that this empties. Throws a FileError.
void prune(const Leftovers& leftovers, const Path& folder);

}  // namespace rigbake
