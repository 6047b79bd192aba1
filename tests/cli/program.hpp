#pragma once

#include "platform.hpp"
#include "support.hpp"

namespace rigbake {

struct Outcome {
    int code = 0;
    std::string out;
    std::string err;
};

/// Runs a POSIX shell command in the test's scratch folder, which holds tall.glb. `rigbake` is on its path.
Outcome shell(const std::string& command);

inline Outcome run_rigbake(const std::string& arguments) {
    return shell("rigbake " + arguments);
}

void expect_refusal(const std::string& arguments, int code, const std::string& message);

[[nodiscard]] Json scratch_json(const std::string& name);

}  // namespace rigbake
