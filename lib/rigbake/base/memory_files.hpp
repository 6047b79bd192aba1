#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "rigbake/base/files.hpp"

namespace rigbake {

/// Files that are not on disk. Those that were not added are asked of a callback, each once, from any thread.
class MemoryFiles {
public:
    using Reader = std::function<std::optional<std::string>(const std::string& name)>;

    explicit MemoryFiles(Reader read = {}) : read_(std::move(read)) {}

    void add(const Path& path, std::string bytes);
    /// Null when there is no such file. What the callback throws becomes a FileError.
    [[nodiscard]] const std::string* find(const Path& path);

private:
    Reader read_;
    std::mutex mutex_;
    std::map<Path, std::optional<std::string>> files_;
};

/// Where files are read from. Null stands for the disk.
struct FilePlaces {
    std::shared_ptr<MemoryFiles> others;
    std::map<Path, std::shared_ptr<MemoryFiles>> inputs;  ///< Each has its own, for itself and the files that it names.
};

/// While it lives, the functions of files.hpp read from `places`, on this thread and in its `parallel_for` loops. So no
/// reader, layer or config key can reach the disk by oversight.
class FileScope {
public:
    explicit FileScope(FilePlaces places);
    FileScope(const FileScope&) = delete;
    FileScope& operator=(const FileScope&) = delete;
    ~FileScope();

private:
    FilePlaces places_;
    const FilePlaces* outer_;
};

[[nodiscard]] FilePlaces current_places();

/// Null when `path` is read from the disk.
[[nodiscard]] std::shared_ptr<MemoryFiles> memory_of(const Path& path);

}  // namespace rigbake
