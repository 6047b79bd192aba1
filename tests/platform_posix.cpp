#ifndef _WIN32

#include <sys/wait.h>

#include <csignal>
#include <cstdlib>

#include "platform.hpp"
#include "rigbake/base/escape.hpp"

namespace rigbake {

int run_script(const Path& script) {
    const int status = std::system(("sh " + shell_word(path_text(script))).c_str());
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

void interrupt_self() {
    // SIGINT is ignored when the tests run in the background.
    std::raise(SIGTERM);
}

}  // namespace rigbake

#endif
