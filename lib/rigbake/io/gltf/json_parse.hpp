#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json.hpp>

#include "rigbake/base/json.hpp"

namespace rigbake::gltf {

// These are most of a large file's JSON, so they are kept out of its tree. Their indices are not yet checked.
struct StoredSampler {
    Json input;
    Json output;
    std::string interpolation = "LINEAR";
    Json additions;  ///< Its extras and extensions, if it has any.
};

struct StoredChannel {  // NOLINT(bugprone-exception-escape): making a null Json never throws
    Json sampler;
    Json node;
    std::string path;
    Json target;  ///< The whole of it, unless it is just a node's translation, rotation or scale.
    Json additions;
};

struct StoredAnimation {
    std::vector<StoredSampler> samplers;
    std::vector<StoredChannel> channels;
};

/// Throws a FileError when it is nested too deeply, and a Json::exception when it is not JSON. With `animations`,
/// their samplers and channels go there instead.
[[nodiscard]] Json parse_json(std::string_view bytes, std::vector<StoredAnimation>* animations = nullptr);

/// Frees all that a parsed document holds, faster than its destructor would.
void empty_out(Json& json);

}  // namespace rigbake::gltf
