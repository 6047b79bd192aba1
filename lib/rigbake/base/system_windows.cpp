#ifdef _WIN32

#include <io.h>

#include <cstdlib>
#include <fstream>

#include "rigbake/base/error.hpp"
#include "rigbake/base/system.hpp"
#include "rigbake/base/text.hpp"

namespace rigbake {

bool standard_error_is_terminal() {
    return _isatty(2) != 0;
}

std::optional<Path> program_path() {
    char* path = nullptr;
    return _get_pgmptr(&path) == 0 && path != nullptr ? std::optional<Path>(path) : std::nullopt;
}

bool is_stream(const Path& path) {
    const std::string name = lower_case(path_text(path));
    return name == "nul" || name == "con" || name.starts_with("//./pipe/");
}

void write_stream(const Path& path, std::string_view bytes) {
    if (!std::ofstream(path, std::ios::binary).write(bytes.data(), std::ssize(bytes)).flush())
        fail("{}: cannot write it", path_text(path));
}

void handle_signals() {}
InterruptHold::InterruptHold() = default;
InterruptHold::~InterruptHold() = default;
FolderLock::FolderLock(const Path& /*folder*/, Mode /*mode*/) {}
FolderLock::~FolderLock() = default;

std::string run_isolated(const std::function<std::string()>& work, int /*seconds*/) {
    return work();
}

void tune_allocator() {}

}  // namespace rigbake

#endif
