#include "rigbake/io/gltf/document.hpp"

#include "rigbake/base/bytes.hpp"
#include "rigbake/base/limits.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/io/gltf/json_parse.hpp"

namespace rigbake::gltf {
namespace {

const Json kAbsent;

struct Container {
    std::string_view json;
    std::optional<std::string_view> binary;
    std::string extra_chunks;
};

Container split_glb(std::string_view bytes) {
    if (bytes.size() < 20) fail("the GLB header is cut short; copy or export the file again");
    if (const auto version = load<std::uint32_t>(&bytes[4]); version != 2) {
        fail("this is glTF {}; export it as glTF 2.0", version);
    }
    const std::size_t length = load<std::uint32_t>(&bytes[8]);
    if (length > bytes.size()) {
        fail("truncated: it has {} of the {} bytes that its header promises; copy or export it again", bytes.size(),
             length);
    }
    Container container;
    for (std::size_t at = 12; at + 8 <= length;) {
        const std::size_t size = load<std::uint32_t>(&bytes[at]);
        const auto type = load<std::uint32_t>(&bytes[at + 4]);
        if (size > length - at - 8) fail("byte {}: a chunk runs past the end of the file; export it again", at);
        if (type == kJsonChunk && at == 12) {
            container.json = bytes.substr(at + 8, size);
        } else if (type == kBinaryChunk && !container.binary) {
            container.binary = bytes.substr(at + 8, size);
        } else {
            container.extra_chunks += bytes.substr(at, size + 8);
        }
        at += 8 + size;
    }
    return container;
}

std::string load_buffer(const Json& buffer, std::optional<std::string> chunk, const SideFileRule& rule, Notes& notes) {
    if (meshopt_extension(buffer) != nullptr && !buffer.contains("uri")) return {};
    std::string bytes;
    if (!buffer.contains("uri")) {
        if (!chunk) fail("it has no uri and the file has no binary chunk for it; export the file again");
        bytes = std::move(*chunk);
    } else if (const auto& uri = buffer.at("uri").get_ref<const std::string&>(); uri.starts_with("data:")) {
        bytes = data_uri_bytes(uri);
    } else if (const std::optional<Path> file = local_file(uri, rule.folder); !file) {
        fail("\"{}\" is a network address, and rigbake fetches nothing; put the file beside the input", uri);
    } else if (!rule.allows(*file)) {
        fail("\"{}\" is outside the input's folder; move it inside, or set source.allow_outside_files", uri);
    } else if (!is_file(*file)) {
        fail("\"{}\" is missing; a .gltf needs its .bin files beside it", path_text(*file));
    } else {
        bytes = read_file(*file);
        notes.consult(*file);
        if (bytes.starts_with("version https://git-lfs")) fail("\"{}\" is a Git LFS pointer; run `git lfs pull`", uri);
    }
    if (const std::size_t length = size_member(buffer, "byteLength"); bytes.size() < length) {
        fail("truncated: it has {} of its {} bytes; copy or export it again", bytes.size(), length);
    }
    return bytes;
}

std::string_view part_of_buffer(std::string_view buffer, std::size_t offset, std::size_t length) {
    if (offset + length > buffer.size()) {
        fail("a buffer view ends at byte {} of a buffer of {}; export the file again", offset + length, buffer.size());
    }
    return buffer.substr(offset, length);
}

}  // namespace

const Json& member(const Json& object, std::string_view key) {
    if (!object.is_object()) return kAbsent;
    for (const auto& [name, value] : object.get_ref<const Json::object_t&>()) {
        if (name.size() == key.size() && std::equal(key.begin(), key.end(), name.begin(), std::equal_to<>()))
            return value;
    }
    return kAbsent;
}

std::size_t checked_index(const Json& root, const char* list, const Json& index) {
    const Json& items = member(root, list);
    return index_below(items.is_array() ? items.size() : 0, list, index);
}

std::size_t index_below(std::size_t count, const char* list, const Json& index) {
    if (const auto* whole = index.get_ptr<const Json::number_unsigned_t*>(); whole != nullptr && *whole < count)
        return *whole;
    if (!index.is_number() || index.get<double>() < 0 || index.get<double>() >= static_cast<double>(count)) {
        fail("it refers to /{}/{}, but there are {}; export the file again", list, index.dump(), count);
    }
    return index.get<std::size_t>();
}

const Json& element(const Json& root, const char* list, const Json& index) {
    const Json& items = member(root, list);
    return items[index_below(items.is_array() ? items.size() : 0, list, index)];
}

std::size_t size_member(const Json& object, std::string_view key, std::size_t fallback) {
    const Json& value = member(object, key);
    if (value.is_null()) return fallback;
    if (const auto* whole = value.get_ptr<const Json::number_unsigned_t*>();
        whole != nullptr && *whole <= limits::kFileBytes)
        return *whole;
    if (!value.is_number() || value.get<double>() < 0 ||
        value.get<double>() > static_cast<double>(limits::kFileBytes)) {
        fail("\"{}\" is {}, which is no size; export the file again", key, value.dump());
    }
    return value.get<std::size_t>();
}

std::string name_of(const Json& object, const std::string& fallback) {
    const Json& name = member(object, "name");
    return name.is_string() ? name.get<std::string>() : fallback;
}

std::optional<Path> local_file(const std::string& uri, const Path& folder) {
    const std::string text = replace_all(decode_percent(uri), "\\", "/");
    if (uri.starts_with("data:") || text.starts_with("//") || text.find("://") != std::string::npos)
        return std::nullopt;
    // Some exporters write a name with a percent sign as it is, and on most systems a backslash can be part of a name.
    const Path decoded = folder / path_from_text(decode_percent(uri));
    for (const Path& file : {decoded, folder / path_from_text(uri), folder / path_from_bytes(decode_percent(uri))}) {
        if (is_file(file)) return file;
    }
    return decoded;
}

std::string data_uri_bytes(const std::string& uri) {
    const std::size_t comma = uri.find(',');
    const std::string_view text = uri;
    std::optional<std::string> bytes;
    if (comma != std::string::npos) {
        const std::string_view payload = text.substr(comma + 1);
        bytes = text.substr(0, comma).ends_with(";base64") ? decode_base64(payload) : decode_percent(payload);
    }
    if (!bytes) fail("its data URI is damaged; export the file again");
    return *bytes;
}

bool is_known_extension(std::string_view name) {
    constexpr std::array kPrefixes{"KHR_materials_",
                                   "KHR_texture_",
                                   "EXT_texture_",
                                   "KHR_lights_",
                                   "VRM",
                                   "KHR_draco_mesh_compression",
                                   "KHR_mesh_quantization",
                                   "EXT_mesh_gpu_instancing",
                                   "EXT_meshopt_compression",
                                   "KHR_meshopt_compression",
                                   "KHR_animation_pointer",
                                   "KHR_node_visibility",
                                   "KHR_xmp",
                                   "MSFT_texture_dds"};
    return std::any_of(kPrefixes.begin(), kPrefixes.end(),
                       [&](const char* prefix) { return name.starts_with(prefix); });
}

const char* meshopt_extension(const Json& view) {
    const Json& extensions = member(view, "extensions");
    for (const char* name : {"EXT_meshopt_compression", "KHR_meshopt_compression"}) {
        if (extensions.contains(name)) return name;
    }
    return nullptr;
}

std::string_view stored_bytes(const Document& document, const Json& span) {
    const std::string_view buffer = document.buffers[checked_index(document.json, "buffers", member(span, "buffer"))];
    const std::size_t offset = size_member(span, "byteOffset");
    return part_of_buffer(buffer, offset, size_member(span, "byteLength"));
}

std::string_view stored_bytes(const Document& document, const StoredKeys& keys) {
    return part_of_buffer(document.buffers[index_below(document.buffers.size(), "buffers", keys.buffer)],
                          keys.view_offset, keys.view_length);
}

Document load_document(std::string bytes, const SideFileRule& rule, Notes& notes) {
    Container container = bytes.starts_with("glTF") ? split_glb(bytes) : Container{bytes, {}, {}};
    Document document;
    document.json =
        at_place("the JSON", [&] { return parse_json(container.json, &document.animations, &document.keys); });
    std::optional<std::string> chunk;
    if (container.binary) {
        // In place, since it may be most of the machine's memory.
        const auto start = static_cast<std::size_t>(container.binary->data() - bytes.data());
        bytes.resize(start + container.binary->size());
        chunk = std::move(bytes.erase(0, start));
    }
    document.extra_chunks = std::move(container.extra_chunks);
    document.side_files = rule;
    const Json& version = member(member(document.json, "asset"), "version");
    if (!version.is_string() || !version.get<std::string>().starts_with("2")) {
        fail("/asset/version is {}; export the file as glTF 2.0", version.dump());
    }
    for (const char* list :
         {"accessors", "animations", "buffers", "bufferViews", "images", "meshes", "nodes", "skins"}) {
        const Json& items = member(document.json, list);
        const auto is_object = [](const Json& item) { return item.is_object() || item.is_discarded(); };
        if (!items.is_null() && !(items.is_array() && std::all_of(items.begin(), items.end(), is_object))) {
            fail("/{} is not a list of objects; export the file again", list);
        }
    }
    for (const Json& buffer : member(document.json, "buffers")) {
        const std::size_t index = document.buffers.size();
        document.buffers.push_back(at_place(fmt::format("/buffers/{}", index), [&] {
            return load_buffer(buffer, std::exchange(chunk, std::nullopt), rule, notes);
        }));
    }
    for (const Json& image : member(document.json, "images")) {
        if (!member(image, "uri").is_string()) continue;
        if (const auto file = local_file(image["uri"].get<std::string>(), rule.folder)) notes.consult(*file);
    }
    return document;
}

}  // namespace rigbake::gltf
