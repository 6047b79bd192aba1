#pragma once

#include <string>
#include <string_view>

#include "rigbake/base/json.hpp"

namespace rigbake::gltf {

/// The bytes of a buffer view whose EXT_meshopt_compression or KHR_meshopt_compression is `settings`.
[[nodiscard]] std::string decode_meshopt(std::string_view source, const Json& settings);

}  // namespace rigbake::gltf
