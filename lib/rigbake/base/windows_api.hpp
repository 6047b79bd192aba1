#pragma once

// Only for *_windows.cpp, which are compiled alone: windows.h makes macros of words such as `near` and `far`.

#define WIN32_LEAN_AND_MEAN
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>

#include <algorithm>
#include <memory>
#include <string_view>
#include <system_error>

namespace rigbake {

using Handle = std::unique_ptr<void, decltype(&CloseHandle)>;

/// Null for either of the values that stand for failure.
[[nodiscard]] inline Handle own_handle(HANDLE handle) {
    return {handle == INVALID_HANDLE_VALUE ? nullptr : handle, CloseHandle};
}

[[nodiscard]] inline std::error_code last_error() {
    return {static_cast<int>(GetLastError()), std::system_category()};
}

inline bool write_all(HANDLE file, std::string_view bytes) {
    constexpr std::size_t kMostAtOnce = std::size_t{1} << 20U;
    for (DWORD count = 0; !bytes.empty(); bytes.remove_prefix(count)) {
        if (!WriteFile(file, bytes.data(), static_cast<DWORD>(std::min(bytes.size(), kMostAtOnce)), &count, nullptr))
            return false;
    }
    return true;
}

}  // namespace rigbake
