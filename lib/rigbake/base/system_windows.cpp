#ifdef _WIN32

#include <fcntl.h>
#include <io.h>

#include <atomic>
#include <cstdlib>

#include "rigbake/base/error.hpp"
#include "rigbake/base/system.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/base/windows_api.hpp"

namespace rigbake {
namespace {

constexpr DWORD kShareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
constexpr DWORD kLongestPath = 32768;

std::atomic<int> interrupt_holds = 0;
std::atomic<bool> interrupted = false;

/// Windows calls this on a thread of its own.
BOOL WINAPI on_interrupt(DWORD /*event*/) {
    interrupted = true;
    while (interrupt_holds > 0) Sleep(1);
    return TerminateProcess(GetCurrentProcess(), STATUS_CONTROL_C_EXIT);
}

/// Calls `attempt` until it succeeds, for about a second. A virus scanner, an indexer or another run may have a file
/// open for a moment, and that keeps it from being replaced.
template <class Attempt>
std::error_code with_patience(Attempt attempt) {
    constexpr DWORD kLongestPauseMs = 512;
    for (DWORD pause_ms = 1; !attempt(); pause_ms *= 2) {
        const std::error_code error = last_error();
        const bool may_pass = error.value() == ERROR_SHARING_VIOLATION || error.value() == ERROR_ACCESS_DENIED;
        if (!may_pass || pause_ms > kLongestPauseMs) return error;
        Sleep(pause_ms);
    }
    return {};
}

/// As the file system spells it, with links, junctions and short names resolved. Nothing if it does not exist.
std::optional<Path> final_path(const Path& path) {
    const Handle file = own_handle(
        CreateFileW(path.c_str(), 0, kShareAll, nullptr, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr));
    if (!file) return std::nullopt;
    std::wstring name(kLongestPath, L'\0');
    name.resize(GetFinalPathNameByHandleW(file.get(), name.data(), kLongestPath, FILE_NAME_NORMALIZED));
    constexpr std::wstring_view kShare = LR"(\\?\UNC\)";
    constexpr std::wstring_view kDrive = LR"(\\?\)";
    if (name.starts_with(kShare)) return LR"(\\)" + name.substr(kShare.size());
    return name.starts_with(kDrive) ? name.substr(kDrive.size()) : path.native();
}

/// Scripts may use the POSIX names on any system.
HANDLE standard_stream_named(const Path& path) {
    if (path == "/dev/stdout") return GetStdHandle(STD_OUTPUT_HANDLE);
    return path == "/dev/stderr" ? GetStdHandle(STD_ERROR_HANDLE) : nullptr;
}

}  // namespace

void prepare_standard_streams() {
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    if (DWORD mode = 0; GetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), &mode))
        SetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    // The console outlives the program, so it gets its code page back.
    static const UINT code_page = GetConsoleOutputCP();
    if (SetConsoleOutputCP(CP_UTF8)) std::atexit([] { SetConsoleOutputCP(code_page); });
}

bool standard_error_is_terminal() {
    DWORD mode = 0;
    return GetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), &mode) && (mode & ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

// MinGW's std::filesystem follows no link, and turns //server/share into /server/share, so these ask Windows.
Path absolute_path(const Path& path) {
    const wchar_t* given = path.empty() ? L"." : path.c_str();
    std::wstring full(GetFullPathNameW(given, 0, nullptr, nullptr), L'\0');
    full.resize(GetFullPathNameW(given, static_cast<DWORD>(full.size()), full.data(), nullptr));
    return full.empty() ? path : Path(full);
}

Path real_path(const Path& path) {
    const Path absolute = absolute_path(path);
    if (is_stream(path)) return absolute;
    Path missing;
    for (Path known = absolute; known.has_relative_path(); known = known.parent_path()) {
        if (const std::optional<Path> real = final_path(known)) return missing.empty() ? *real : *real / missing;
        missing = missing.empty() ? known.filename() : known.filename() / missing;
        // A drive's root may itself stand for a folder or a share.
        if (const Path root = known.parent_path(); root.has_root_name() && !root.has_relative_path())
            return final_path(root).value_or(root) / missing;
    }
    return final_path(absolute).value_or(absolute);
}

std::error_code replace_file(const Path& from, const Path& to) {
    return with_patience([&] { return MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING); });
}

bool is_stream(const Path& path) {
    // Windows gives NUL, CON and pipes full names such as //./NUL.
    const std::string full = path_text(absolute_path(path));
    return standard_stream_named(path) != nullptr || (full.starts_with("//./") && full.find(':') == std::string::npos);
}

void write_stream(const Path& path, std::string_view bytes) {
    HANDLE own = standard_stream_named(path);
    const Handle opened = own_handle(own != nullptr ? nullptr
                                                    : CreateFileW(absolute_path(path).c_str(), GENERIC_WRITE, kShareAll,
                                                                  nullptr, OPEN_EXISTING, 0, nullptr));
    if ((own == nullptr && !opened) || !write_all(opened ? opened.get() : own, bytes))
        fail("{}: cannot write it: {}", path_text(path), last_error().message());
}

void handle_signals() {
    SetConsoleCtrlHandler(on_interrupt, TRUE);
}

InterruptHold::InterruptHold() {
    ++interrupt_holds;
    if (!interrupted) return;
    // No new write starts once the program is to end.
    --interrupt_holds;
    Sleep(INFINITE);
}

InterruptHold::~InterruptHold() {
    --interrupt_holds;
    if (interrupted) Sleep(INFINITE);
}

FolderLock::FolderLock(const Path& folder, Mode mode) : file_(folder / ".rigbake-lock.tmp") {
    // Deleting is not shared, so the file stays for as long as anybody has it open.
    const std::error_code error = with_patience([&] {
        handle_ = own_handle(CreateFileW(file_.c_str(), GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE, nullptr,
                                         OPEN_ALWAYS, FILE_ATTRIBUTE_HIDDEN, nullptr))
                      .release();
        return handle_ != nullptr;
    });
    const DWORD flags = (mode == Mode::shared ? 0 : LOCKFILE_EXCLUSIVE_LOCK) |
                        (mode == Mode::exclusive_if_free ? LOCKFILE_FAIL_IMMEDIATELY : 0);
    OVERLAPPED start{};
    held_ = !error && LockFileEx(handle_, flags, 0, 1, 0, &start);
}

FolderLock::~FolderLock() {
    if (handle_ == nullptr) return;
    if (held_) UnlockFile(handle_, 0, 0, 1, 0);
    CloseHandle(handle_);
    DeleteFileW(file_.c_str());
}

void tune_allocator() {}

void reserve_in_large_pages(std::string& bytes, std::size_t size) {
    bytes.reserve(size);
}

}  // namespace rigbake

#endif
