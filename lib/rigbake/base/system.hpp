#pragma once

#include <functional>
#include <optional>

#include "rigbake/base/files.hpp"

namespace rigbake {

// All that needs more than standard C++, in system_posix.cpp and system_windows.cpp. On Windows, locks and signals do
// nothing and `run_isolated` runs in place.

[[nodiscard]] bool standard_error_is_terminal();

/// The running program's file, where the system tells it.
[[nodiscard]] std::optional<Path> program_path();

/// Whether `path` is a pipe, a device or a link to standard output, which is written to and never replaced.
[[nodiscard]] bool is_stream(const Path& path);

/// Throws a FileError that names the path.
void write_stream(const Path& path, std::string_view bytes);

/// Makes Ctrl-C and `kill` wait for every InterruptHold, and a limit on file size an ordinary write error.
void handle_signals();

/// Puts off an interruption for as long as it lives.
struct InterruptHold {
    InterruptHold();
    InterruptHold(const InterruptHold&) = delete;
    InterruptHold& operator=(const InterruptHold&) = delete;
    ~InterruptHold();
};

/// An advisory lock between threads and processes, which dies with its holder.
class FolderLock {
public:
    enum class Mode { shared, exclusive, exclusive_if_free };

    FolderLock(const Path& folder, Mode mode);
    FolderLock(const FolderLock&) = delete;
    FolderLock& operator=(const FolderLock&) = delete;
    ~FolderLock();

    [[nodiscard]] bool held() const { return held_; }

private:
    int descriptor_ = -1;
    bool held_ = false;
};

/// What `work` returns, when run in a process of its own. Throws a FileError that says how, if that process crashes or
/// needs more than `seconds` of processor time. `work` must not throw.
[[nodiscard]] std::string run_isolated(const std::function<std::string()>& work, int seconds);

/// For a program, not a library: keeps freed memory for reuse, in large pages. Taking fresh pages from the system is
/// otherwise a quarter of a short bake. It does nothing without glibc.
void tune_allocator();

}  // namespace rigbake
