#include "rigbake/bake/own_files.hpp"

#include <nlohmann/json.hpp>

#include "rigbake/bake/cache_entry.hpp"
#include "rigbake/base/hash.hpp"
#include "rigbake/base/system.hpp"
#include "rigbake/io/gltf/side_files.hpp"
#include "rigbake/io/seal.hpp"

namespace rigbake {

SideFileUsers find_side_file_users(const Path& folder) {
    SideFileUsers users;
    std::error_code none;
    for (std::filesystem::directory_iterator entry(real_path(folder), none), end; !none && entry != end;
         entry.increment(none)) {
        if (!format_of(entry->path())) continue;
        for (const Path& file : gltf::side_files_of(entry->path()))
            users[real_path(file)].insert(real_path(entry->path()));
    }
    return users;
}

void OwnFiles::start(std::optional<Path> cache_in, bool overwrite) {
    cache_in_ = std::move(cache_in);
    overwrite_ = overwrite;
}

bool OwnFiles::is_in_cache(const Path& path) {
    if (!cache_in_) return false;
    std::call_once(cache_read_, [&] {
        for (const Path& stored : list_entries(*cache_in_)) {
            const std::optional<Json> entry = read_entry(stored);
            for (const WrittenFile& file : entry ? outputs_of(*entry, *cache_in_) : std::vector<WrittenFile>())
                recorded_.emplace(absolute_path(file.path), file.hash);
        }
    });
    return recorded_.contains({absolute_path(path), hash_file(path)});
}

void OwnFiles::require_own(const Path& path) {
    // A stream is written to and not replaced, and a folder is refused by the write itself.
    if (overwrite_ || !(is_file(path) || is_broken_link(path)) || is_stream(path)) return;
    if (is_sealed(path) || is_in_cache(path)) return;
    fail(
        "{}: rigbake did not write this file, or it was changed since, so it is left as it is; move it, choose another "
        "-o, or pass --overwrite",
        path_text(path));
}

void OwnFiles::require_own_buffer(const Path& path, const std::string& new_hash, const Path& model) {
    require_own(path);
    if (overwrite_ || !is_file(path) || hash_file(path) == new_hash) return;
    const std::lock_guard lock(mutex_);
    const auto [known, is_new] = users_by_folder_.try_emplace(path.parent_path());
    if (is_new) known->second = find_side_file_users(path.parent_path());
    for (const Path& user : known->second[real_path(path)]) {
        if (user == real_path(model)) continue;
        fail("{}: {} needs this file, so it is left as it is; choose another -o, or pass --overwrite", path_text(path),
             path_text(user.filename()));
    }
}

void OwnFiles::require_no_clips(const Path& path, const Path& input) const {
    if (overwrite_ || !is_file(path) || is_stream(path)) return;
    std::vector<Clip> clips;
    try {
        Notes ignored;
        clips = read_asset(path, {.fps = 1, .allow_outside_files = true, .keep_non_finite = true}, ignored).clips;
    } catch (const FileError&) {
        return;  // What cannot be read has no clips to lose.
    }
    // BVH cannot be written without a frame, so one frame is its rest pose.
    if (clips.empty() || (format_of(path) == Format::bvh && clips[0].frames == 1)) return;
    fail(
        "{}: it has clips, and {} gives none, so it is left as it is; export the input with its animation, or pass "
        "--overwrite",
        path_text(path), path_text(input));
}

}  // namespace rigbake
