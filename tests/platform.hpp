#pragma once

#include "rigbake/base/files.hpp"

namespace rigbake {

#ifdef _WIN32
constexpr bool kOnWindows = true;
#else
constexpr bool kOnWindows = false;
#endif

/// Runs a POSIX shell script, and gives its exit code. On Windows the shell is Git's; under Wine, the host's.
[[nodiscard]] int run_script(const Path& script);

/// Does to this process what Ctrl-C does.
void interrupt_self();

}  // namespace rigbake
