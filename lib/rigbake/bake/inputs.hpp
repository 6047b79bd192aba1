#pragma once

#include "rigbake/base/files.hpp"

namespace rigbake {

struct Input {
    Path path;
    Path relative;  ///< To the folder that it was found in, or to the part of its glob before the first wildcard.
};

/// The files of known formats in a folder and below, in name order, following links. Hidden ones are left out, and so
/// is `skipped`, a folder that may lie inside. A broken link is listed as a file, so that reading it fails.
[[nodiscard]] std::vector<Input> list_folder(const Path& folder, const Path& skipped = {});

/// Expands folders and globs, and drops repeats. Throws a UsageError for one that gives no file.
[[nodiscard]] std::vector<Input> find_inputs(const std::vector<Path>& arguments, const Path& skipped = {});

}  // namespace rigbake
