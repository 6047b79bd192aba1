#pragma once

#include "rigbake/bake/result.hpp"

namespace rigbake {

// The files in .rigbake-cache. `folder` is the one that holds the outputs. An entry is JSON, whose "outputs" has the
// hash of each file that was written, whose "inputs" say what they were made from, and whose "maker" says by which
// bake.

[[nodiscard]] Path cache_folder(const Path& folder);

/// The entry for a job's key. Its name starts those of the entries for files that the job no longer gives.
[[nodiscard]] Path entry_path(const Path& folder, const Path& key);

[[nodiscard]] std::set<Path> list_entries(const Path& folder);

/// Nothing when it is missing or damaged.
[[nodiscard]] std::optional<Json> read_entry(const Path& path);

/// Throws a FileError.
void write_entry(const Path& path, const Json& entry);

/// `path` from `base`, in a form that JSON can hold whatever its bytes are.
[[nodiscard]] std::string stored_path(const Path& path, const Path& base);
[[nodiscard]] Path restored_path(const std::string& stored, const Path& base);

/// An entry with no inputs and no maker.
[[nodiscard]] Json make_entry(const Path& folder, const std::vector<WrittenFile>& outputs);

/// From an entry of any version.
[[nodiscard]] std::vector<WrittenFile> outputs_of(const Json& entry, const Path& folder);

}  // namespace rigbake
