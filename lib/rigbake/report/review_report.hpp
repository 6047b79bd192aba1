#pragma once

#include "rigbake/bake/review.hpp"

namespace rigbake {

// The results of `diff` and `check`. `command` is one of those two words.

[[nodiscard]] std::string review_text(std::string_view command, const std::vector<FileReview>& files,
                                      const Path& config);
[[nodiscard]] std::string review_json(const std::vector<FileReview>& files);
[[nodiscard]] std::string review_junit(std::string_view command, const std::vector<FileReview>& files,
                                       const Path& config);

}  // namespace rigbake
