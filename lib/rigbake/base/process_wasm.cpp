#ifdef __EMSCRIPTEN__

#include <cstdlib>

#include "rigbake/base/process.hpp"

namespace rigbake {

// WebAssembly starts no process, and has no use for one, since it has no Assimp.

std::optional<Path> program_path() {
    // The script that starts the module says where it is.
    const char* path = std::getenv("RIGBAKE_PROGRAM");
    return path != nullptr ? std::optional<Path>(path) : std::nullopt;
}

}  // namespace rigbake

#endif
