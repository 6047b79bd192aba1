#ifndef _WIN32

#include "rigbake/base/system.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <charconv>
#include <csignal>
#include <cstdlib>
#include <memory>

#include "rigbake/base/error.hpp"

namespace rigbake {
namespace {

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

[[noreturn]] void run_child(const std::function<std::string()>& work, int seconds, int pipe) {
    // Other threads' locks and pipes must not outlive them here.
    constexpr int kMostOpenFiles = 1024;
    for (int descriptor = 0; descriptor < kMostOpenFiles; ++descriptor) {
        if (descriptor != pipe) close(descriptor);
    }
    const rlimit time{static_cast<rlim_t>(seconds), static_cast<rlim_t>(seconds) + 1};
    const rlimit no_core{0, 0};
    setrlimit(RLIMIT_CPU, &time);
    setrlimit(RLIMIT_CORE, &no_core);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) std::signal(signal, SIG_DFL);
    _exit(write_all(pipe, work()) ? 0 : 1);
}

/// Nothing if the writer stays silent for `seconds`.
std::optional<std::string> read_to_end(int pipe, int seconds) {
    std::string bytes;
    std::vector<char> block(std::size_t{1} << 16U);
    for (pollfd waiting{pipe, POLLIN, 0};;) {
        const int ready = poll(&waiting, 1, 1000 * seconds);
        if (ready == 0) return std::nullopt;
        const ssize_t count = ready < 0 ? -1 : read(pipe, block.data(), block.size());
        if (count == 0 || (count < 0 && errno != EINTR)) return bytes;
        if (count > 0) bytes.append(block.data(), count);
    }
}

}  // namespace

bool standard_error_is_terminal() {
    return isatty(STDERR_FILENO) != 0;
}

std::optional<Path> program_path() {
    std::error_code error;
    const Path path = std::filesystem::read_symlink("/proc/self/exe", error);
    return error ? std::nullopt : std::optional(path);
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
}

FolderLock::~FolderLock() {
    if (descriptor_ >= 0) close(descriptor_);
}

std::string run_isolated(const std::function<std::string()>& work, int seconds) {
    std::array<int, 2> ends{};
    if (pipe(ends.data()) != 0) fail("no pipe could be opened to read it: {}", std::generic_category().message(errno));
    const pid_t child = fork();
    if (child == 0) run_child(work, seconds, ends[1]);
    const int fork_error = errno;
    close(ends[1]);
    // A busy machine may give the child only a small share of the time that passes.
    std::optional<std::string> answer = child > 0 ? read_to_end(ends[0], 20 * seconds) : std::nullopt;
    close(ends[0]);
    if (child < 0) fail("no process could be started to read it: {}", std::generic_category().message(fork_error));
    if (!answer) kill(child, SIGKILL);
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    if (!answer || (WIFSIGNALED(status) && WTERMSIG(status) == SIGXCPU))
        fail("its reader hung on it, and was stopped after {} s; the file is damaged, so export it again", seconds);
    if (status != 0) fail("its reader crashed on it; the file is damaged, so export it again");
    return std::move(*answer);
}

void tune_allocator() {
#if defined(__GLIBC__) && defined(MADV_HUGEPAGE)
    constexpr int kReserve = 64 << 20;
    constexpr std::size_t kLargePage = 2 << 20;
    // Larger blocks than this are whole files, which have to go back to the system as they are freed.
    mallopt(M_MMAP_THRESHOLD, 16 << 20);
    mallopt(M_TRIM_THRESHOLD, 2 * kReserve);
    mallopt(M_TOP_PAD, kReserve);
    // This block makes the heap grow by the reserve, which costs nothing until it is touched.
    const std::unique_ptr<void, decltype(&std::free)> block(std::malloc(2 * kLargePage), std::free);
    void* start = block.get();
    if (std::size_t room = 2 * kLargePage; block && std::align(kLargePage, 1, start, room) != nullptr)
        madvise(start, kReserve, MADV_HUGEPAGE);
#endif
}

}  // namespace rigbake

#endif
