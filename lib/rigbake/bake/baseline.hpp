#pragma once

#include "rigbake/bake/result.hpp"
#include "rigbake/bake/review.hpp"

namespace rigbake {

/// The faults that an earlier run found, which a later one accepts unless they have grown.
struct Baseline {
    /// By clip name, then by kind, the size that is accepted. Clips that share a name share the largest.
    using Sizes = std::map<std::pair<std::string, std::string>, double>;

    Path path;
    std::map<std::vector<std::string>, Sizes> files;  ///< By the names of each one's path, from the last to the first.
};

/// From a result of `check --json`, and from a `bake --report`. Each throws a UsageError when the file is not that.
[[nodiscard]] Baseline read_check_baseline(const Path& path);
[[nodiscard]] Baseline read_bake_baseline(const Path& path);

/// Moves to `accepted` each finding that the baseline has for the same file, clip and kind at no smaller a size.
void apply_baseline(const Baseline& baseline, std::vector<FileReview>& files);

/// Marks each such flaw as accepted.
void apply_baseline(const Baseline& baseline, std::vector<FileResult>& results, Notes& notes);

}  // namespace rigbake
