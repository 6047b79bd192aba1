#if !defined(_WIN32) && !defined(__EMSCRIPTEN__)

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __APPLE__
#include <crt_externs.h>
#include <mach-o/dyld.h>
#else
#include <sys/auxv.h>
#endif

#include <array>
#include <climits>
#include <csignal>
#include <mutex>

#include "rigbake/base/error.hpp"
#include "rigbake/base/process.hpp"

namespace rigbake {
namespace {

/// The child's standard input is a socket, which carries the request one way and then the answer the other.
struct Child {
    pid_t id = 0;
    int socket = -1;
};

Child start_child(const char* flag, int seconds) {
    // One at a time, so that no child inherits another's socket.
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0)
        fail("no process could be started to read it: {}", std::generic_category().message(errno));
    for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_addclose(&actions, STDOUT_FILENO);
    posix_spawn_file_actions_addclose(&actions, STDERR_FILENO);
    std::array<std::string, 3> words{program_path().value_or(""), flag, std::to_string(seconds)};
    const std::array<char*, 4> arguments{words[0].data(), words[1].data(), words[2].data(), nullptr};
#ifdef __APPLE__
    char** const environ = *_NSGetEnviron();
#endif
    Child child{0, ends[0]};
    const int error = posix_spawn(&child.id, arguments[0], &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (error == 0) return child;
    close(ends[0]);
    fail("no process could be started to read it: {}", std::generic_category().message(error));
}

/// Sends `bytes`, or as many as the other end takes before it dies, and then the end of them.
void send_message(int socket, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t count = send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR) break;
        bytes.remove_prefix(std::max<ssize_t>(count, 0));
    }
    shutdown(socket, SHUT_WR);
}

/// Nothing if the other end stays silent for too long.
std::optional<std::string> receive_message(int socket, int seconds) {
    std::string bytes;
    std::vector<char> block(std::size_t{1} << 16U);
    for (pollfd waiting{socket, POLLIN, 0};;) {
        const int ready = poll(&waiting, 1, 1000 * kWaitPerProcessorSecond * seconds);
        if (ready == 0) return std::nullopt;
        const ssize_t count = ready < 0 ? -1 : read(socket, block.data(), block.size());
        if (count == 0 || (count < 0 && errno != EINTR)) return bytes;
        if (count > 0) bytes.append(block.data(), count);
    }
}

}  // namespace

std::optional<Path> program_path() {
#ifdef __APPLE__
    std::array<char, PATH_MAX> path{};
    std::uint32_t size = path.size();
    return _NSGetExecutablePath(path.data(), &size) == 0 ? std::optional<Path>(path.data()) : std::nullopt;
#else
    std::error_code error;
    const Path path = std::filesystem::read_symlink("/proc/self/exe", error);
    if (!error) return path;
    // A chroot may have no /proc.
    const auto* started_as = reinterpret_cast<const char*>(getauxval(AT_EXECFN));  // NOLINT(performance-no-int-to-ptr)
    return started_as != nullptr ? std::optional<Path>(started_as) : std::nullopt;
#endif
}

ChildResult run_child(const char* flag, std::string_view request, int seconds) {
    const Child child = start_child(flag, seconds);
    send_message(child.socket, request);
    std::optional<std::string> answer = receive_message(child.socket, seconds);
    close(child.socket);
    if (!answer) kill(child.id, SIGKILL);
    int status = 0;
    while (waitpid(child.id, &status, 0) < 0 && errno == EINTR) {
    }
    if (!answer || (WIFSIGNALED(status) && WTERMSIG(status) == SIGXCPU)) return {ChildResult::End::hung};
    return {status == 0 ? ChildResult::End::answered : ChildResult::End::crashed, std::move(*answer)};
}

void be_child(const IsolatedWork& work, int seconds) {
    const rlimit time{static_cast<rlim_t>(seconds), static_cast<rlim_t>(seconds) + 1};
    const rlimit no_core{0, 0};
    setrlimit(RLIMIT_CPU, &time);
    setrlimit(RLIMIT_CORE, &no_core);
    const std::optional<std::string> request = receive_message(STDIN_FILENO, seconds);
    if (request) send_message(STDIN_FILENO, work(*request));
    _exit(request ? 0 : 1);
}

}  // namespace rigbake

#endif
