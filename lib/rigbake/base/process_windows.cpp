#ifdef _WIN32

#include <array>
#include <thread>

#include "rigbake/base/error.hpp"
#include "rigbake/base/process.hpp"
#include "rigbake/base/windows_api.hpp"

namespace rigbake {
namespace {

constexpr UINT kHungCode = WAIT_TIMEOUT;

[[noreturn]] void fail_to_start() {
    fail("no process could be started to read it: {}", last_error().message());
}

/// The end to read, and the end to write.
std::pair<Handle, Handle> open_pipe() {
    constexpr DWORD kBufferBytes = 1U << 16U;
    HANDLE reader = nullptr;
    HANDLE writer = nullptr;
    if (!CreatePipe(&reader, &writer, nullptr, kBufferBytes)) fail_to_start();
    return {own_handle(reader), own_handle(writer)};
}

Handle start_child(const char* flag, int seconds, Handle input, Handle output) {
    // The child gets only these. Otherwise it would hold open the files that other threads are about to rename.
    std::array<HANDLE, 2> inherited{input.get(), output.get()};
    for (HANDLE handle : inherited) SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    SIZE_T size = 0;
    InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
    std::vector<char> attributes(size);
    STARTUPINFOEXW startup{};
    startup.StartupInfo.cb = sizeof startup;
    startup.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
    startup.StartupInfo.hStdInput = input.get();
    startup.StartupInfo.hStdOutput = output.get();
    startup.lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(attributes.data());
    if (!InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &size)) fail_to_start();
    const std::unique_ptr<_PROC_THREAD_ATTRIBUTE_LIST, decltype(&DeleteProcThreadAttributeList)> list(
        startup.lpAttributeList, DeleteProcThreadAttributeList);
    const std::string words = fmt::format("rigbake {} {}", flag, seconds);
    std::wstring command(words.begin(), words.end());
    PROCESS_INFORMATION child{};
    if (!UpdateProcThreadAttribute(list.get(), 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, inherited.data(), sizeof inherited,
                                   nullptr, nullptr) ||
        !CreateProcessW(program_path().value_or("").c_str(), command.data(), nullptr, nullptr, TRUE,
                        EXTENDED_STARTUPINFO_PRESENT | DETACHED_PROCESS, nullptr, nullptr, &startup.StartupInfo,
                        &child))
        fail_to_start();
    CloseHandle(child.hThread);
    return own_handle(child.hProcess);
}

std::string read_to_end(HANDLE pipe) {
    std::string bytes;
    std::vector<char> block(std::size_t{1} << 16U);
    for (DWORD count = 0; ReadFile(pipe, block.data(), static_cast<DWORD>(block.size()), &count, nullptr) && count > 0;)
        bytes.append(block.data(), count);
    return bytes;
}

double processor_seconds() {
    constexpr double kTickSeconds = 1e-7;
    std::array<FILETIME, 4> times{};  // Of creation and exit; in the kernel and outside it.
    GetProcessTimes(GetCurrentProcess(), &times[0], &times[1], &times[2], &times[3]);
    const auto ticks = [](FILETIME time) { return std::uint64_t{time.dwHighDateTime} << 32U | time.dwLowDateTime; };
    return kTickSeconds * static_cast<double>(ticks(times[2]) + ticks(times[3]));
}

[[noreturn]] void end_at_once(UINT code) {
    TerminateProcess(GetCurrentProcess(), code);
    std::abort();
}

/// The child keeps its own time, so that one whose parent was killed ends too.
void end_when_overdue(int seconds) {
    constexpr int kLooksPerSecond = 10;
    for (int look = 0; look < kLooksPerSecond * kWaitPerProcessorSecond * seconds && processor_seconds() < seconds;
         ++look)
        Sleep(1000 / kLooksPerSecond);
    end_at_once(kHungCode);
}

/// In place of a dialog, or a debugger, that would wait for somebody.
LONG WINAPI end_on_crash(EXCEPTION_POINTERS* crash) {
    end_at_once(crash->ExceptionRecord->ExceptionCode);
}

}  // namespace

std::optional<Path> program_path() {
    constexpr DWORD kLongestPath = 32768;
    std::wstring path(kLongestPath, L'\0');
    path.resize(GetModuleFileNameW(nullptr, path.data(), kLongestPath));
    return path.empty() ? std::nullopt : std::optional<Path>(path);
}

ChildResult run_child(const char* flag, std::string_view request, int seconds) {
    auto [child_input, to_child] = open_pipe();
    auto [from_child, child_output] = open_pipe();
    const Handle child = start_child(flag, seconds, std::move(child_input), std::move(child_output));
    write_all(to_child.get(), request);
    to_child.reset();
    std::string answer = read_to_end(from_child.get());
    WaitForSingleObject(child.get(), INFINITE);
    DWORD code = 1;
    GetExitCodeProcess(child.get(), &code);
    using End = ChildResult::End;
    return {code == 0 ? End::answered : (code == kHungCode ? End::hung : End::crashed), std::move(answer)};
}

void be_child(const IsolatedWork& work, int seconds) {
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
    SetUnhandledExceptionFilter(end_on_crash);
    std::thread(end_when_overdue, seconds).detach();
    end_at_once(write_all(GetStdHandle(STD_OUTPUT_HANDLE), work(read_to_end(GetStdHandle(STD_INPUT_HANDLE)))) ? 0 : 1);
}

}  // namespace rigbake

#endif
