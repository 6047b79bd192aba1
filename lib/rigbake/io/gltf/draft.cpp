#include "rigbake/io/gltf/draft.hpp"

#include "rigbake/base/bytes.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/io/gltf/accessor.hpp"
#include "rigbake/io/gltf/json_parse.hpp"
#include "rigbake/io/gltf/side_files.hpp"
#include "rigbake/io/seal.hpp"

namespace rigbake::gltf {

namespace {

/// The document as one line.
std::string json_of(Draft& draft) {
    if (draft.animations.empty()) return draft.json.dump();
    std::string accessors = member(draft.json, "accessors").empty() ? "[" : draft.json["accessors"].dump();
    if (accessors.size() > 1) accessors.back() = ',';
    draft.json.erase("accessors");
    std::string text = draft.json.dump();
    text.pop_back();
    return fmt::format(R"({},"accessors":{}{}],"animations":[{}]}})", text, accessors, draft.key_accessors,
                       draft.animations);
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
        std::string text = parse_json(json_of(draft)).dump(2);
        files.push_back({path, text.insert(text.size() - 1, kBlankSeal) + '\n'});
        return files;
    }
    std::string text = json_of(draft);
    pad_to(text.insert(text.size() - 1, kBlankSeal), 4, ' ');
    const std::size_t binary_chunk = draft.binary.empty() ? 0 : 8 + draft.binary.size();
    const std::size_t length = 20 + text.size() + binary_chunk + draft.extra_chunks.size();
    if (length > UINT32_MAX) fail("the output passes GLB's limit of 4 GiB; set output.split_clips");
    std::string head = "glTF";
    for (const std::size_t field : {std::size_t{2}, length, text.size(), std::size_t{kJsonChunk}})
        append(head, static_cast<std::uint32_t>(field));
    head += text;
    if (binary_chunk > 0) {
        append(head, static_cast<std::uint32_t>(draft.binary.size()));
        append(head, kBinaryChunk);
    }
    files.push_back({path, std::move(draft.binary.insert(0, head).append(draft.extra_chunks))});
    return files;
}

}  // namespace rigbake::gltf
