#include "rigbake/io/gltf/draft.hpp"

#include "rigbake/base/bytes.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/io/gltf/accessor.hpp"
#include "rigbake/io/gltf/json_parse.hpp"
#include "rigbake/io/gltf/side_files.hpp"
#include "rigbake/io/seal.hpp"

namespace rigbake::gltf {

namespace {

/// Appends the document, as one line.
void append_json(Draft& draft, std::string& text) {
    constexpr std::size_t kRoomAfter = 256;  // For the lists' keys, the seal and a chunk's header.
    if (draft.animations.empty()) {
        text += draft.json.dump();
        return;
    }
    std::string accessors = member(draft.json, "accessors").empty() ? "[" : draft.json["accessors"].dump();
    if (accessors.size() > 1) accessors.back() = ',';
    draft.json.erase("accessors");
    text += draft.json.dump();
    text.pop_back();
    text.reserve(text.size() + accessors.size() + draft.key_accessors.size() + draft.animations.size() + kRoomAfter);
    text.append(R"(,"accessors":)").append(accessors).append(draft.key_accessors);
    text.append(R"(],"animations":[)").append(draft.animations).append("]}");
}

}  // namespace

std::size_t add_element(Draft& draft, const char* list, Json item) {
    Json& items = draft.json[list];
    items.push_back(std::move(item));
    return items.size() - 1;
}

std::size_t add_view(Draft& draft, std::string_view bytes, int target) {
    pad_to(draft.binary, 4);
    Json view{{"buffer", 0}, {"byteOffset", draft.binary.size()}, {"byteLength", bytes.size()}};
    if (target != 0) view["target"] = target;
    draft.binary += bytes;
    return add_element(draft, "bufferViews", std::move(view));
}

Json make_accessor(std::size_t view, int component_type, int width, std::size_t count) {
    Json accessor = Json::object();
    accessor["bufferView"] = view;
    accessor["componentType"] = component_type;
    accessor["count"] = count;
    accessor["type"] = accessor_type(width);
    return accessor;
}

void set_node_transform(Json& node, const Transform& transform) {
    for (const char* key : {"matrix", "translation", "rotation", "scale"}) node.erase(key);
    const auto& [t, r, s] = transform;
    if (t != Vec3(0)) node["translation"] = {t.x, t.y, t.z};
    if (r != kNoRotation) {
        const auto unit = [](double value) { return std::clamp(value, -1.0, 1.0); };
        node["rotation"] = {unit(r.x), unit(r.y), unit(r.z), unit(r.w)};
    }
    if (s != Vec3(1)) node["scale"] = {s.x, s.y, s.z};
}

std::vector<OutputFile> finish(Draft draft, const Path& path, Format format, Notes& notes) {
    std::vector<OutputFile> files;
    pad_to(draft.binary, 4);
    if (draft.binary.empty()) {
        draft.json.erase("buffers");
    } else {
        if (format == Format::gltf) draft.binary += kBlankSeal;
        Json& buffer = draft.json["buffers"][0];
        buffer["byteLength"] = draft.binary.size();
        if (format == Format::gltf) {
            const Path side = buffer_beside(path);
            buffer["uri"] = encode_percent(path_text(side.filename()));
            files.push_back({side, std::move(draft.binary)});
        }
    }
    if (format == Format::gltf) {
        if (!draft.extra_chunks.empty()) notes.warn("a .gltf cannot hold the input's extra GLB chunks; write a .glb");
        std::string text;
        append_json(draft, text);
        text = parse_json(text).dump(2);
        files.push_back({path, text.insert(text.size() - 1, kBlankSeal) + '\n'});
        return files;
    }
    constexpr std::size_t kHeaders = 20;  // The file's and the JSON chunk's.
    std::string head(kHeaders, '\0');
    append_json(draft, head);
    pad_to(head.insert(head.size() - 1, kBlankSeal), 4, ' ');
    const std::size_t binary_chunk = draft.binary.empty() ? 0 : 8 + draft.binary.size();
    const std::size_t length = head.size() + binary_chunk + draft.extra_chunks.size();
    if (length > UINT32_MAX) fail("the output passes GLB's limit of 4 GiB; set output.split_clips");
    std::string headers = "glTF";
    for (const std::size_t field : {std::size_t{2}, length, head.size() - kHeaders, std::size_t{kJsonChunk}})
        append(headers, static_cast<std::uint32_t>(field));
    headers.copy(head.data(), kHeaders);
    if (binary_chunk > 0) {
        append(head, static_cast<std::uint32_t>(draft.binary.size()));
        append(head, kBinaryChunk);
    }
    files.push_back({path, std::move(draft.binary.insert(0, head).append(draft.extra_chunks))});
    return files;
}

}  // namespace rigbake::gltf
