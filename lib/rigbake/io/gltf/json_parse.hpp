#pragma once

#include <string_view>

#include "rigbake/base/json.hpp"

namespace rigbake::gltf {

/// Throws a FileError when it is nested too deeply, and a Json::exception when it is not JSON.
[[nodiscard]] Json parse_json(std::string_view bytes);

/// Frees all that a parsed document holds, faster than its destructor would.
void empty_out(Json& json);

}  // namespace rigbake::gltf
