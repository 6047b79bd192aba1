#ifdef _WIN32

#include <array>
#include <cstdlib>
#include <thread>

#include "platform.hpp"
#include "rigbake/base/windows_api.hpp"

namespace rigbake {
namespace {

template <class Function>
Function* find_function(const char* library, const char* name) {
    return reinterpret_cast<Function*>(reinterpret_cast<void*>(GetProcAddress(GetModuleHandleA(library), name)));
}

}  // namespace

int run_script(const Path& script) {
    const auto host_path = find_function<char*(const wchar_t*)>("kernel32", "wine_get_unix_file_name");
    if (host_path == nullptr) return _wsystem((L"sh \"" + script.generic_wstring() + L'"').c_str());
    const std::array<const char*, 3> words{"sh", host_path(script.c_str()), nullptr};
    return find_function<int(const char* const*, int)>("ntdll", "__wine_unix_spawnvp")(words.data(), TRUE);
}

void interrupt_self() {
    // A console delivers its events by starting this function on a new thread.
    std::thread(find_function<DWORD(DWORD)>("kernel32", "CtrlRoutine"), CTRL_BREAK_EVENT).detach();
}

}  // namespace rigbake

#endif
