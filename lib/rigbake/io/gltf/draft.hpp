#pragma once

#include "rigbake/io/asset.hpp"
#include "rigbake/io/gltf/document.hpp"

namespace rigbake::gltf {

/// A document being written. All its data is in one buffer, number 0.
struct Draft {
    Json json = Json::object();
    std::string binary;
    std::string extra_chunks;
    std::vector<int> node_of_joint;
    // The text of further elements for two of the lists. No accessor is added to `json` after these.
    std::string key_accessors;
    std::string animations;
};

/// Appends `item` to a top-level list, and returns its index.
std::size_t add_element(Draft& draft, const char* list, Json item);

/// `target` is the GPU buffer kind for vertex or index data, or 0.
std::size_t add_view(Draft& draft, std::string_view bytes, int target = 0);

[[nodiscard]] Json make_accessor(std::size_t view, int component_type, int width, std::size_t count);

/// Writes a node's pose as translation, rotation and scale, in place of any matrix.
void set_node_transform(Json& node, const Transform& transform);

/// A document with a node for each joint, and no animation yet.
[[nodiscard]] Draft new_draft(const Skeleton& skeleton, const Model& model, Notes& notes);

/// The document without its animations, or any data that only they used. Everything else keeps its bytes.
[[nodiscard]] Draft without_animation(const Document& document);

/// Makes the document itself that, but for the extras and extensions of its animations.
void drop_keys(Document& document);

/// `originals` are the source's animations, whose extras and extensions follow the clips that came from them.
void add_animations(Draft& draft, const Skeleton& skeleton, std::vector<Clip> clips, const Json& originals,
                    const WriteOptions& options);

/// As one GLB, or as a .gltf with one .bin beside it.
[[nodiscard]] std::vector<OutputFile> finish(Draft draft, const Path& path, Format format, Notes& notes);

}  // namespace rigbake::gltf
