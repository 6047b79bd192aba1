#pragma once

#include <optional>

#include "rigbake/base/files.hpp"

namespace rigbake {

// Files, signals and the terminal, in system_posix.cpp and system_windows.cpp.

/// For a program, not a library: makes its standard streams carry UTF-8 and escape sequences unaltered, as they do
/// everywhere but on Windows.
void prepare_standard_streams();

[[nodiscard]] bool standard_error_is_terminal();

/// Absolute, with no `.` or `..`. Links are not followed.
[[nodiscard]] Path absolute_path(const Path& path);

/// Renames a file, over any that has the name.
[[nodiscard]] std::error_code replace_file(const Path& from, const Path& to);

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

/// An advisory lock between threads and processes, which dies with its holder. Windows cannot lock a folder, so there
/// it locks a hidden file in the folder, which the last holder deletes.
class FolderLock {
public:
    enum class Mode { shared, exclusive, exclusive_if_free };

    FolderLock(const Path& folder, Mode mode);
    FolderLock(const FolderLock&) = delete;
    FolderLock& operator=(const FolderLock&) = delete;
    ~FolderLock();

    [[nodiscard]] bool held() const { return held_; }

private:
#ifdef _WIN32
    Path file_;
    void* handle_ = nullptr;
#else
    int descriptor_ = -1;
#endif
    bool held_ = false;
};

/// For a program, not a library: keeps freed memory for reuse, in large pages. Taking fresh pages from the system is
/// otherwise a quarter of a short bake. It does nothing without glibc.
void tune_allocator();

/// As `reserve`, for bytes that will be filled from the start. Where the system has large pages, a long file or output
/// then takes a page fault every 2 MB and not every 4 KB.
void reserve_in_large_pages(std::string& bytes, std::size_t size);

}  // namespace rigbake
