// The host's kernel cannot start a program for another processor, so one that starts itself again has to name QEMU.

#include <spawn.h>

#include <vector>

int posix_spawn(pid_t* child, const char* /*path*/, const posix_spawn_file_actions_t* actions,
                const posix_spawnattr_t* attributes, char* const* arguments, char* const* environment) {
    std::vector<const char*> words{RIGBAKE_EMULATOR};
    for (; *arguments != nullptr; ++arguments) words.push_back(*arguments);
    words.push_back(nullptr);
    return posix_spawnp(child, words[0], actions, attributes, const_cast<char* const*>(words.data()), environment);
}
