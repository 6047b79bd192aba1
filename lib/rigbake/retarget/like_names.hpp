#pragma once

#include <string>
#include <vector>

namespace rigbake {

/// For each of `names`, the index of the one of `others` that differs from it only in case, separators or a prefix, or
/// -1. A pair is made only if neither has another such match. Empty names match nothing.
[[nodiscard]] std::vector<int> match_like_names(const std::vector<std::string>& names,
                                                const std::vector<std::string>& others);

}  // namespace rigbake
