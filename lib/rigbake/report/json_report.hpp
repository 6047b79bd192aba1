#pragma once

#include "rigbake/bake/inspect.hpp"

namespace rigbake {

/// The text of `bake --report`.
[[nodiscard]] std::string bake_report(const std::vector<FileResult>& results);

/// The text of `inspect --json`.
[[nodiscard]] std::string inspection_json(const Inspection& inspection);

}  // namespace rigbake
