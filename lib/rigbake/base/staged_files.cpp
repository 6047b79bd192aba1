#include "rigbake/base/staged_files.hpp"

#include <cerrno>
#include <fstream>
#include <list>
#include <random>
#include <set>

#include "rigbake/base/error.hpp"
#include "rigbake/base/text.hpp"

namespace rigbake {
namespace fs = std::filesystem;
namespace {

/// Enough for the side file, the model and the page of an ordinary output.
constexpr std::size_t kMostBytesWaiting = std::size_t{32} << 20U;

/// Each temporary name, with the final one.
using Renames = std::vector<std::pair<Path, Path>>;

/// Removes whatever is still under a temporary name when the write ends.
struct Temporaries {
    Renames renames;

    Temporaries() = default;
    Temporaries(const Temporaries&) = delete;
    Temporaries& operator=(const Temporaries&) = delete;
    ~Temporaries() {
        std::error_code ignored;
        for (const auto& [temporary, path] : renames) fs::remove(temporary, ignored);
    }
};

Path temporary_beside(const Path& path) {
    thread_local std::random_device random;
    return path.parent_path() / fmt::format(".rigbake-{:08x}{:08x}.tmp", random(), random());
}

void make_room_for(const Path& path) {
    std::error_code error;
    const Path folder = path.parent_path();
    if (!folder.empty() && !is_folder(folder)) fs::create_directories(folder, error);
    if (error) fail("{}: cannot make its folder: {}", path_text(path), error.message());
    if (is_folder(path)) fail("{}: a folder has this name; choose another output", path_text(path));
}

void write_as(const Path& temporary, const OutputFile& file) {
    std::ofstream out(temporary, std::ios::binary);
    out.write(file.bytes.data(), std::ssize(file.bytes));
    out.close();
    if (!out) fail("{}: cannot write it: {}", path_text(file.path), std::generic_category().message(errno));
}

/// `written` are already on disk, and go first.
void put_in_place(const Renames& written, const std::vector<OutputFile>& files) {
    std::vector<const OutputFile*> regular;
    std::set<Path> folders;
    for (const auto& [temporary, path] : written) folders.insert(real_path(path.parent_path()));
    for (const OutputFile& file : files) {
        // Before any lock is taken, since a pipe may keep this waiting.
        if (is_stream(file.path)) {
            write_stream(file.path, file.bytes);
            continue;
        }
        make_room_for(file.path);
        folders.insert(real_path(file.path.parent_path()));
        regular.push_back(&file);
    }
    // Files that belong together, as a .gltf and its .bin do, must not be mixed with another run's.
    const bool several = written.size() + regular.size() > 1;
    std::list<FolderLock> locks;
    for (const Path& folder : folders)
        locks.emplace_back(folder, several ? FolderLock::Mode::exclusive : FolderLock::Mode::shared);
    const InterruptHold hold;
    Temporaries temporaries;
    temporaries.renames = written;
    for (const OutputFile* file : regular)
        write_as(temporaries.renames.emplace_back(temporary_beside(file->path), file->path).first, *file);
    for (const auto& [temporary, path] : temporaries.renames) {
        if (const std::error_code error = replace_file(temporary, path))
            fail("{}: cannot write it: {}", path_text(path), error.message());
    }
    temporaries.renames.clear();
}

}  // namespace

void write_files(const std::vector<OutputFile>& files) {
    put_in_place({}, files);
}

StagedFiles::~StagedFiles() {
    folder_lock_.reset();  // Windows cannot delete a folder that is locked.
    std::error_code ignored;
    if (!folder_.empty()) fs::remove_all(folder_, ignored);
}

void StagedFiles::add(OutputFile file) {
    const std::lock_guard lock(mutex_);
    // The newest file always stays in memory, so that one large file is written only once it is committed.
    const bool is_full = bytes_in_memory_ > kMostBytesWaiting;
    std::erase_if(in_memory_, [&](const OutputFile& waiting) {
        if (!is_full || is_stream(waiting.path)) return false;
        make_room_for(waiting.path);
        if (folder_.empty()) {
            const FolderLock no_clearing(waiting.path.parent_path(), FolderLock::Mode::shared);
            std::error_code reported_by_write;
            fs::create_directory(folder_ = temporary_beside(waiting.path), reported_by_write);
            folder_lock_.emplace(folder_, FolderLock::Mode::exclusive);
        }
        write_as(on_disk_.emplace_back(folder_ / std::to_string(on_disk_.size()), waiting.path).first, waiting);
        return true;
    });
    bytes_in_memory_ = (is_full ? 0 : bytes_in_memory_) + file.bytes.size();
    in_memory_.push_back(std::move(file));
}

void StagedFiles::commit() {
    put_in_place(on_disk_, in_memory_);
}

void remove_abandoned_files(const Path& folder) {
    const FolderLock lock(folder, FolderLock::Mode::exclusive_if_free);
    std::error_code ignored;
    for (fs::directory_iterator entry(real_path(folder), ignored), end; lock.held() && entry != end;
         entry.increment(ignored)) {
        const Path& path = entry->path();
        if (!matches_pattern(".rigbake-????????????????.tmp", path_text(path.filename()))) continue;
        if (!is_folder(path) || FolderLock(path, FolderLock::Mode::exclusive_if_free).held())
            fs::remove_all(path, ignored);
    }
}

}  // namespace rigbake
