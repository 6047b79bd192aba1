#include "rigbake/base/process.hpp"

#include <charconv>

#include "rigbake/base/error.hpp"

namespace rigbake {

std::string run_isolated(const char* flag, std::string_view request, int seconds) {
    ChildResult result = run_child(flag, request, seconds);
    if (result.end == ChildResult::End::hung)
        fail("its reader hung on it, and was stopped after {} s; the file is damaged, so export it again", seconds);
    if (result.end == ChildResult::End::crashed)
        fail("its reader crashed on it; the file is damaged, so export it again");
    return std::move(result.answer);
}

void serve_if_isolated(std::span<const std::string> arguments, const char* flag, const IsolatedWork& work) {
    if (arguments.size() != 2 || arguments[0] != flag) return;
    int seconds = 0;
    std::from_chars(arguments[1].data(), arguments[1].data() + arguments[1].size(), seconds);
    if (seconds > 0) be_child(work, seconds);
}

}  // namespace rigbake
