#include "rigbake/base/files.hpp"

#include <cerrno>
#include <fstream>
#include <random>

#include <list>
#include <set>
#include "rigbake/base/error.hpp"
#include "rigbake/base/limits.hpp"
#include "rigbake/base/system.hpp"
#include "rigbake/base/text.hpp"

namespace rigbake {
namespace fs = std::filesystem;
namespace {

std::string last_system_error() {
    return std::generic_category().message(errno);
}

/// Removes whatever is still under a temporary name when the write ends.
struct Temporaries {
    std::vector<Path> paths;

    Temporaries() = default;
    Temporaries(const Temporaries&) = delete;
    Temporaries& operator=(const Temporaries&) = delete;
    ~Temporaries() {
        std::error_code ignored;
        for (const Path& path : paths) fs::remove(path, ignored);
    }
};

}  // namespace

Path path_from_text(std::string_view text) {
    const std::string forward = replace_all(std::string(text), "\\", "/");
    return std::u8string(forward.begin(), forward.end());
}

std::string path_text(const Path& path) {
    const std::u8string text = path.generic_u8string();
    return {text.begin(), text.end()};
}

std::string extension_of(const Path& path) {
    return lower_case(path_text(path.extension()));
}

Path real_path(const Path& path) {
    std::error_code error;
    const Path absolute = fs::absolute(path.empty() ? Path(".") : path, error);
    const Path real = fs::weakly_canonical(absolute, error);
    return error ? absolute.lexically_normal() : real;
}

bool is_file(const Path& path) {
    std::error_code ignored;
    return fs::is_regular_file(path, ignored);
}

bool is_folder(const Path& path) {
    std::error_code ignored;
    return fs::is_directory(path, ignored);
}

bool is_same_file(const Path& a, const Path& b) {
    std::error_code ignored;
    return fs::equivalent(a, b, ignored) || real_path(a) == real_path(b);
}

bool is_inside(const Path& path, const Path& folder) {
    const Path relative = real_path(path).lexically_relative(real_path(folder));
    return !relative.empty() && *relative.begin() != "..";
}

std::string read_file(const Path& path) {
    if (is_folder(path)) fail("{}: this is a folder; name a file", path_text(path));
    std::error_code error;
    const std::uintmax_t size = fs::file_size(path, error);
    if (error) fail("{}: cannot read it: {}; check the path", path_text(path), error.message());
    if (size > limits::kFileBytes) {
        fail("{}: larger than the limit of {} GiB; split it", path_text(path), limits::kFileBytes >> 30U);
    }
    std::string bytes(size, '\0');
    std::ifstream in(path, std::ios::binary);
    if (!in.read(bytes.data(), static_cast<std::streamsize>(size))) {
        fail("{}: cannot read it: {}", path_text(path), last_system_error());
    }
    return bytes;
}

void write_files(const std::vector<OutputFile>& files) {
    std::error_code error;
    std::set<Path> folders;
    for (const OutputFile& file : files) {
        const Path folder = file.path.parent_path();
        if (!folder.empty() && !is_folder(folder)) fs::create_directories(folder, error);
        if (error) fail("{}: cannot make its folder: {}", path_text(file.path), error.message());
        if (is_folder(file.path)) fail("{}: a folder has this name; choose another output", path_text(file.path));
        folders.insert(real_path(folder));
    }
    // Files that belong together, as a .gltf and its .bin do, must not be mixed with another run's.
    std::list<FolderLock> locks;
    for (const Path& folder : folders)
        locks.emplace_back(folder, files.size() > 1 ? FolderLock::Mode::exclusive : FolderLock::Mode::shared);
    const InterruptHold hold;
    Temporaries temporaries;
    thread_local std::random_device random;
    for (const OutputFile& file : files) {
        temporaries.paths.push_back(file.path.parent_path() /
                                    fmt::format(".rigbake-{:08x}{:08x}.tmp", random(), random()));
        std::ofstream out(temporaries.paths.back(), std::ios::binary);
        out.write(file.bytes.data(), static_cast<std::streamsize>(file.bytes.size()));
        out.close();
        if (!out) fail("{}: cannot write it: {}", path_text(file.path), last_system_error());
    }
    for (std::size_t i = 0; i < files.size(); ++i) {
        fs::rename(temporaries.paths[i], files[i].path, error);
        if (error) fail("{}: cannot write it: {}", path_text(files[i].path), error.message());
    }
}

void remove_abandoned_files(const Path& folder) {
    const FolderLock lock(folder, FolderLock::Mode::exclusive_if_free);
    std::error_code ignored;
    for (fs::directory_iterator entry(real_path(folder), ignored), end; lock.held() && entry != end;
         entry.increment(ignored)) {
        if (matches_pattern(".rigbake-????????????????.tmp", path_text(entry->path().filename())))
            fs::remove(entry->path(), ignored);
    }
}

}  // namespace rigbake
