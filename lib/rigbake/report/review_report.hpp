#pragma once

#include "rigbake/bake/review.hpp"

namespace rigbake {

/// How `diff` or `check` was run, which the commands that a failure prints pass on.
struct ReviewCommand {
    std::string_view name;  ///< One of those two words.
    Path config;
    Tolerances tolerances;
#ifdef _WIN32
    bool for_windows = true;  ///< Whether the commands that it suggests are for the command prompt, or a POSIX shell.
#else
    bool for_windows = false;
#endif
};

[[nodiscard]] std::string review_text(const ReviewCommand& command, const std::vector<FileReview>& files);
[[nodiscard]] std::string review_json(const std::vector<FileReview>& files);
[[nodiscard]] std::string review_junit(const ReviewCommand& command, const std::vector<FileReview>& files);

}  // namespace rigbake
