#include <gmock/gmock.h>

#include <atomic>
#include <cstdlib>

#include "rigbake/base/process.hpp"

/// The tests of isolation start this program again, as a reader that is sound, crashes or hangs.
int main(int argc, char** argv) {
    const std::vector<std::string> words(argv + 1, argv + argc);
    rigbake::serve_if_isolated(words, "--echo", [](std::string_view request) { return std::string(request); });
    rigbake::serve_if_isolated(words, "--crash", [](std::string_view /*request*/) -> std::string { std::abort(); });
    rigbake::serve_if_isolated(words, "--hang", [](std::string_view /*request*/) {
        for (std::atomic<bool> forever = true; forever;) {
        }
        return std::string();
    });
    testing::InitGoogleMock(&argc, argv);
    return RUN_ALL_TESTS();
}
