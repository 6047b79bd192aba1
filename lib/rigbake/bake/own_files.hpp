#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "rigbake/base/files.hpp"

namespace rigbake {

/// The glTF files that refer to each buffer or image, all by real path.
using SideFileUsers = std::map<Path, std::set<Path>>;

/// Of the glTF files in `folder` itself.
[[nodiscard]] SideFileUsers find_side_file_users(const Path& folder);

/// Decides whether a file that is already there may be replaced, from any thread. A refusal is a FileError.
class OwnFiles {
public:
    /// `cache_in` is the folder whose cache may vouch for a file that has no seal. With `overwrite`, nothing is
    /// refused.
    void start(std::optional<Path> cache_in, bool overwrite);

    /// Refuses a file unless rigbake wrote it, and it has not changed since.
    void require_own(const Path& path);
    /// The same for the buffer of `model`, which must not change under another model beside it either.
    void require_own_buffer(const Path& path, const std::string& new_hash, const Path& model);
    /// Refuses a file that has clips, whoever wrote it. For an output that has none.
    void require_no_clips(const Path& path, const Path& input) const;

private:
    [[nodiscard]] bool is_in_cache(const Path& path);

    std::optional<Path> cache_in_;
    bool overwrite_ = false;
    std::once_flag cache_read_;
    std::set<std::pair<Path, std::string>> recorded_;  ///< Absolute paths and hashes.
    std::mutex mutex_;
    std::map<Path, SideFileUsers> users_by_folder_;
};

}  // namespace rigbake
