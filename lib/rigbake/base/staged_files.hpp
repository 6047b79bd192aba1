#pragma once

#include <mutex>

#include "rigbake/base/system.hpp"

namespace rigbake {

/// Files that appear together or not at all. Past a few tens of megabytes they wait on disk and not in memory.
class StagedFiles {
public:
    StagedFiles() = default;
    StagedFiles(const StagedFiles&) = delete;
    StagedFiles& operator=(const StagedFiles&) = delete;
    /// Discards whatever was not committed.
    ~StagedFiles();

    /// From any thread. The files must all be on one file system.
    void add(OutputFile file);

    /// Puts every file in its place, as `write_files` does.
    void commit();

private:
    std::mutex mutex_;
    std::vector<OutputFile> in_memory_;
    std::size_t bytes_in_memory_ = 0;
    std::vector<std::pair<Path, Path>> on_disk_;  ///< The temporary name, and the final one.
    Path folder_;                                 ///< That holds those, once there are any.
    std::optional<FolderLock> folder_lock_;       ///< Tells other runs that it is not abandoned.
};

/// Removes what a killed run left under a temporary name, unless another run is writing to the folder.
void remove_abandoned_files(const Path& folder);

}  // namespace rigbake
