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

/// An accessor that only samplers use, of floats that follow each other in a buffer. It is kept out of the tree too,
/// with its buffer view if nothing else uses that. Their places in the tree's lists hold discarded values.
struct StoredKeys {
    int width = 0;  ///< 0 for an accessor that is in the tree.
    std::size_t count = 0;
    std::size_t offset = 0;  ///< Bytes into the view.
    std::size_t view = 0;
    std::size_t buffer = 0;
    std::size_t view_offset = 0;
    std::size_t view_length = 0;
};

/// Throws a FileError when it is nested too deeply, and a Json::exception when it is not JSON. With `animations`,
/// their samplers and channels go there instead. With `keys` too, that gets an entry for each accessor.
[[nodiscard]] Json parse_json(std::string_view bytes, std::vector<StoredAnimation>* animations = nullptr,
                              std::vector<StoredKeys>* keys = nullptr);

/// Frees all that a parsed document holds, faster than its destructor would.
void empty_out(Json& json);

}  // namespace rigbake::gltf
