#include <gmock/gmock.h>

#include <atomic>
#include <cstdlib>
#include <fstream>
#include <thread>

#include "platform.hpp"
#include "rigbake/base/process.hpp"
#include "rigbake/base/system.hpp"

namespace {

/// Is interrupted while it writes one file in the folder, and then tries for another.
std::string write_through_interrupt(std::string_view folder) {
    using namespace rigbake;
    handle_signals();
    {
        const InterruptHold hold;
        interrupt_self();
        std::this_thread::sleep_for(std::chrono::milliseconds(300));
        std::ofstream(path_from_bytes(folder) / "begun") << "whole";
    }
    write_files({{path_from_bytes(folder) / "next", ""}});
    return "";
}

}  // namespace

/// The tests of isolation start this program again, as a reader that is sound, crashes, hangs or is interrupted.
int main(int argc, char** argv) {
    const std::vector<std::string> words(argv + 1, argv + argc);
    rigbake::serve_if_isolated(words, "--echo", [](std::string_view request) { return std::string(request); });
    rigbake::serve_if_isolated(words, "--crash", [](std::string_view /*request*/) -> std::string { std::abort(); });
    rigbake::serve_if_isolated(words, "--hang", [](std::string_view /*request*/) {
        for (std::atomic<bool> forever = true; forever;) {
        }
        return std::string();
    });
    rigbake::serve_if_isolated(words, "--interrupt", write_through_interrupt);
    testing::InitGoogleMock(&argc, argv);
    return RUN_ALL_TESTS();
}
