#pragma once

#include <nlohmann/json.hpp>

#include <optional>
#include <string>
#include <vector>

#include "rigbake/anim/skeleton.hpp"
#include "rigbake/base/json.hpp"
#include "rigbake/io/gltf/json_parse.hpp"
#include "rigbake/io/textures.hpp"

namespace rigbake::gltf {

constexpr std::uint32_t kJsonChunk = 0x4E4F534A;
constexpr std::uint32_t kBinaryChunk = 0x004E4942;

/// A glTF file as it was read. Once its clips are sampled, its animations keep only their extras and extensions.
struct Document {
    Json json = Json::object();
    std::vector<StoredAnimation> animations;
    std::vector<StoredKeys> keys;      ///< By accessor, until the clips are sampled.
    std::vector<std::string> buffers;  ///< Empty for one that only stands in for meshopt-compressed data.
    std::string extra_chunks;          ///< GLB chunks of extensions, with their headers.
    SideFileRule side_files;
    Skeleton skeleton;
    std::vector<int> node_of_joint;
    std::vector<int> joint_of_node;
};

/// Parses the container and loads the buffers.
[[nodiscard]] Document load_document(std::string bytes, const SideFileRule& rule, Notes& notes);

/// `object[key]`, or null. Null has no members and no elements, so look-ups can be chained.
[[nodiscard]] const Json& member(const Json& object, std::string_view key);

/// `index` as a position in one of the document's top-level lists. Throws when it is out of range.
[[nodiscard]] std::size_t checked_index(const Json& root, const char* list, const Json& index);
/// The same for any list of `count` items.
[[nodiscard]] std::size_t index_below(std::size_t count, const char* list, const Json& index);
[[nodiscard]] const Json& element(const Json& root, const char* list, const Json& index);

/// A count, size or offset; `fallback` when it is absent.
[[nodiscard]] std::size_t size_member(const Json& object, std::string_view key, std::size_t fallback = 0);

/// The `name` of an object, or `fallback`.
[[nodiscard]] std::string name_of(const Json& object, const std::string& fallback = "");

/// The file that a URI names; nothing for a data URI or a network address.
[[nodiscard]] std::optional<Path> local_file(const std::string& uri, const Path& folder);
[[nodiscard]] std::string data_uri_bytes(const std::string& uri);

/// Whether rigbake knows all the places where this extension refers to accessors and buffer views.
[[nodiscard]] bool is_known_extension(std::string_view name);

/// The key under which a buffer view is meshopt-compressed, or null.
[[nodiscard]] const char* meshopt_extension(const Json& view);

/// The bytes that a buffer view, or its meshopt extension, spans in its buffer.
[[nodiscard]] std::string_view stored_bytes(const Document& document, const Json& span);

/// The same for a view that is not in the tree.
[[nodiscard]] std::string_view stored_bytes(const Document& document, const StoredKeys& keys);

/// Runs `work`, putting `place` before any error. Malformed JSON becomes a FileError. `place` is text, or a function
/// that gives it.
template <class Place, class Work>
auto at_place(const Place& place, Work work) {
    const auto where = [&]() -> std::string {
        if constexpr (std::is_invocable_v<Place>) {
            return place();
        } else {
            return place;
        }
    };
    try {
        return work();
    } catch (const FileError& error) {
        fail("{}: {}", where(), error.what());
    } catch (const Json::exception& error) {
        const std::string_view text = error.what();
        fail("{}: not valid glTF ({}); export the file again", where(), text.substr(text.find(']') + 2));
    }
}

}  // namespace rigbake::gltf
