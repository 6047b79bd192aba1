// The entry points of libFuzzer. $RIGBAKE_FUZZ names the target, and $RIGBAKE_FUZZ_FOLDER the folder to work in.

#include <fmt/format.h>

#include <cstdlib>

#include "targets.hpp"

namespace {

const char* setting(const char* name) {
    const char* value = std::getenv(name);
    if (value != nullptr) return value;
    fmt::print(stderr, "error: {} is not set; run scripts/fuzz\n", name);
    std::exit(2);
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
    const rigbake::Path folder = setting("RIGBAKE_FUZZ_FOLDER");
    int count = 0;
    for (std::string& seed : rigbake::fuzz::make_seeds(setting("RIGBAKE_FUZZ"), folder / "work"))
        rigbake::write_files({{folder / "corpus" / fmt::format("seed{}", count++), std::move(seed)}});
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    const rigbake::Path folder = setting("RIGBAKE_FUZZ_FOLDER");
    const std::string problem = rigbake::fuzz::run_target(setting("RIGBAKE_FUZZ"), {data, size}, folder / "work");
    if (problem.empty()) return 0;
    fmt::print(stderr, "error: {}\n", problem);
    std::abort();
}
