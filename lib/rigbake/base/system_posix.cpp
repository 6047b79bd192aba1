#ifndef _WIN32

#include "rigbake/base/system.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif
#include <sys/file.h>
#include <unistd.h>

#include <atomic>
#include <charconv>
#include <csignal>
#include <cstdlib>
#include <memory>

#include "rigbake/base/error.hpp"

namespace rigbake {
namespace {

[[maybe_unused]] constexpr std::size_t kLargePage = 2 << 20;
/// Larger blocks than this are whole files, which have to go back to the system as they are freed.
[[maybe_unused]] constexpr std::size_t kMappedBlock = 16 << 20;

std::atomic<int> interrupt_holds = 0;
std::atomic<int> pending_signal = 0;

void die_if_due() {
    if (pending_signal == 0 || interrupt_holds > 0) return;
    std::signal(pending_signal, SIG_DFL);
    std::raise(pending_signal);
}

void on_interrupt(int signal) {
    pending_signal = signal;
    die_if_due();
}

bool write_all(int descriptor, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t count = write(descriptor, bytes.data(), bytes.size());
        if (count < 0 && errno != EINTR) return false;
        bytes.remove_prefix(std::max<ssize_t>(count, 0));
    }
    return true;
}

/// The open file of this process that `path` leads to, as /dev/stdout leads to /dev/fd/1.
std::optional<int> descriptor_behind(Path path) {
    constexpr int kMostLinks = 40;
    std::error_code error;
    for (int links = 0; links < kMostLinks && !error; ++links) {
        const std::string name = path.filename();
        int descriptor = 0;
        const bool is_number = std::from_chars(name.data(), name.data() + name.size(), descriptor).ec == std::errc();
        if (is_number && std::filesystem::equivalent(path.parent_path(), "/dev/fd", error)) return descriptor;
        path = path.parent_path() / std::filesystem::read_symlink(path, error);
    }
    return std::nullopt;
}

}  // namespace

void prepare_standard_streams() {}

bool standard_error_is_terminal() {
    return isatty(STDERR_FILENO) != 0;
}

Path absolute_path(const Path& path) {
    std::error_code ignored;
    return std::filesystem::absolute(path.empty() ? "." : path, ignored).lexically_normal();
}

Path real_path(const Path& path) {
    std::error_code error;
    const Path real =
        std::filesystem::weakly_canonical(std::filesystem::absolute(path.empty() ? "." : path, error), error);
    return error ? absolute_path(path) : real;
}

std::error_code replace_file(const Path& from, const Path& to) {
    std::error_code error;
    std::filesystem::rename(from, to, error);
    return error;
}

bool is_stream(const Path& path) {
    std::error_code ignored;
    return std::filesystem::is_other(path, ignored) || descriptor_behind(path);
}

void write_stream(const Path& path, std::string_view bytes) {
    // Opening a redirected standard output again would write at another place in its file.
    const std::optional<int> own = descriptor_behind(path);
    const int descriptor = own ? *own : open(path.c_str(), O_WRONLY | O_CLOEXEC);
    const int error = descriptor >= 0 && write_all(descriptor, bytes) ? 0 : errno;
    if (!own && descriptor >= 0) close(descriptor);
    if (error != 0) fail("{}: cannot write it: {}", path_text(path), std::generic_category().message(error));
}

void handle_signals() {
    std::signal(SIGXFSZ, SIG_IGN);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
        if (std::signal(signal, on_interrupt) == SIG_IGN) std::signal(signal, SIG_IGN);  // As under nohup.
    }
}

InterruptHold::InterruptHold() {
    // No new write starts once the program is to end.
    while (pending_signal != 0) pause();
    ++interrupt_holds;
}

InterruptHold::~InterruptHold() {
    --interrupt_holds;
    die_if_due();
}

FolderLock::FolderLock(const Path& folder, Mode mode)
    : descriptor_(open(folder.empty() ? "." : folder.c_str(), O_RDONLY | O_CLOEXEC)) {
    const int operation = mode == Mode::shared ? LOCK_SH : (mode == Mode::exclusive ? LOCK_EX : LOCK_EX | LOCK_NB);
    held_ = descriptor_ >= 0 && flock(descriptor_, operation) == 0;
#ifdef __EMSCRIPTEN__
    held_ = false;  // Its flock does nothing, and reports success.
#endif
}

FolderLock::~FolderLock() {
    if (descriptor_ >= 0) close(descriptor_);
}

void tune_allocator() {
#if defined(__GLIBC__) && defined(MADV_HUGEPAGE)
    constexpr int kReserve = 64 << 20;
    mallopt(M_MMAP_THRESHOLD, kMappedBlock);
    mallopt(M_TRIM_THRESHOLD, 2 * kReserve);
    mallopt(M_TOP_PAD, kReserve);
    // This block makes the heap grow by the reserve, which costs nothing until it is touched. It then fills the heap up
    // to where large pages start, and is kept, so that what is allocated next lies in them.
    constexpr std::size_t kMoreThanFirstHeap = 256 << 10;
    static void* filler = std::malloc(kMoreThanFirstHeap);
    if (filler == nullptr) return;
    const std::size_t end = kMoreThanFirstHeap + 64;  // With the header of what follows, which has been touched.
    const std::size_t size = end + (kLargePage - (reinterpret_cast<std::uintptr_t>(filler) + end) % kLargePage);
    madvise(static_cast<char*>(filler) + size, kReserve - kLargePage, MADV_HUGEPAGE);
    if (void* grown = std::realloc(filler, size)) filler = grown;
#endif
}

void reserve_in_large_pages(std::string& bytes, std::size_t size) {
    bytes.reserve(size);
#if defined(__GLIBC__) && defined(MADV_HUGEPAGE)
    void* first_page = bytes.data();
    if (size >= kMappedBlock && std::align(kLargePage, kLargePage, first_page, size) != nullptr)
        madvise(first_page, size - size % kLargePage, MADV_HUGEPAGE);
#endif
}

}  // namespace rigbake

#endif
