#pragma once

#include <nlohmann/json_fwd.hpp>

namespace rigbake {

/// Keeps keys in the file's order, so that a rewritten document reads like its source.
using Json = nlohmann::ordered_json;

}  // namespace rigbake
