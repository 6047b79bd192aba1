#pragma once

#include <map>
#include <mutex>
#include <set>

#include "rigbake/base/error.hpp"

namespace rigbake {

/// Knows what a run reads and what it writes. Every file is claimed here before it is written, from any thread. A
/// refusal is a UsageError.
class WriteGuard {
public:
    /// Keeps a file that is read from being written, and likewise the buffers and images that it refers to.
    void protect(const Path& path);
    /// The same for the files in `notes` that exist.
    void protect_consulted(const Notes& notes);

    /// Refuses a protected file, and one that another `input` has claimed. Case is ignored between outputs, since a
    /// library may be baked on one system and used on another.
    void claim(const Path& path, const Path& input);
    /// The same for a .bin, which an input that has not been read yet may need.
    void claim_side_file(const Path& path, const Path& input);
    /// The same for a report, a depfile or an index, which `refuse_replacing_art` also has to pass.
    void claim_report(const Path& path);

    void refuse_if_protected(const Path& path);
    /// Whether it is protected or claimed.
    [[nodiscard]] bool is_in_use(const Path& path);

private:
    std::mutex mutex_;
    std::set<Path> protected_;             ///< Real paths.
    std::vector<Path> documents_;          ///< Protected files as they were named, which their side files are beside.
    std::map<std::string, Path> claimed_;  ///< The input that each is made from, by real path in lower case.
    std::once_flag side_files_listed_;
};

/// Throws a UsageError if text written to `path` would replace a model, a buffer or a texture, or pass for one.
void refuse_replacing_art(const Path& path);

}  // namespace rigbake
