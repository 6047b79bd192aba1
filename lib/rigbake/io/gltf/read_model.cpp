// The meshes, skins and materials of a glTF document.

#include <cstring>
#include <numeric>
#include <span>

#include "rigbake/base/text.hpp"
#include "rigbake/io/gltf/accessor.hpp"
#include "rigbake/io/gltf/gltf.hpp"
#include "rigbake/io/rigid_parts.hpp"

namespace rigbake::gltf {
namespace {

enum Mode { kTriangles = 4, kTriangleStrip = 5, kTriangleFan = 6 };

/// Extends `out` to `first + count` vertices from an accessor. An absent attribute leaves the gap for `fill_gaps`.
template <class T>
void append_attribute(AccessorReader& reader, const Json& index, std::size_t first, std::size_t count, const T& blank,
                      std::vector<T>& out) {
    if (index.is_null() || count == 0) return;
    const std::vector<float> numbers = reader.floats(index, 0);
    const std::size_t width = numbers.size() / count;
    if (width == 0 || numbers.size() != width * count) fail("its attributes differ in length; export the file again");
    out.resize(first + count, blank);
    if (width * sizeof(float) == sizeof(T)) {
        std::memcpy(&out[first], numbers.data(), count * sizeof(T));
        return;
    }
    for (std::size_t v = 0; v < count; ++v) {
        for (int c = 0; c < std::min(static_cast<int>(width), T::length()); ++c)
            out[first + v][c] = numbers[v * width + c];
    }
}

void append_influences(AccessorReader& reader, const Json& attributes, std::size_t first, Mesh& mesh) {
    mesh.influences.resize(mesh.positions.size());
    for (int set = 0; attributes.contains(fmt::format("JOINTS_{}", set)); ++set) {
        const auto bones = reader.integers(attributes[fmt::format("JOINTS_{}", set)], 4);
        const auto weights = reader.floats(attributes.at(fmt::format("WEIGHTS_{}", set)), 4);
        if (bones.size() != weights.size() || bones.size() != 4 * (mesh.positions.size() - first)) {
            fail("its attributes differ in length; export the file again");
        }
        for (std::size_t i = 0; i < bones.size(); ++i) {
            if (weights[i] <= 0) continue;
            if (bones[i] >= mesh.bones.size()) fail("joint {} is not in its skin; export the file again", bones[i]);
            std::vector<Influence>& influences = mesh.influences[first + i / 4];
            if (influences.empty()) influences.reserve(4);
            influences.push_back({static_cast<int>(bones[i]), weights[i]});
        }
    }
}

void append_triangles(AccessorReader& reader, const Json& primitive, std::size_t first, int material, Mesh& mesh) {
    const std::size_t count = mesh.positions.size() - first;
    std::vector<std::uint32_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    if (primitive.contains("indices")) order = reader.integers(primitive["indices"], 1);
    const std::size_t mode = size_member(primitive, "mode", kTriangles);
    const std::size_t triangles = mode == kTriangles ? order.size() / 3 : std::max<std::size_t>(order.size(), 2) - 2;
    mesh.triangle_materials.resize(mesh.triangle_materials.size() + triangles, material);
    std::size_t at = mesh.corners.size();
    mesh.corners.resize(at + 3 * triangles);
    for (std::size_t i = 0; i + 2 < order.size(); i += mode == kTriangles ? 3 : 1) {
        std::array corners{order[mode == kTriangleFan ? 0 : i], order[i + 1], order[i + 2]};
        if (mode == kTriangleStrip && i % 2 == 1) std::swap(corners[1], corners[2]);
        for (const std::uint32_t corner : corners) {
            if (corner >= count) fail("vertex index {} is out of range; export the file again", std::uint32_t{corner});
            mesh.corners[at++] = static_cast<std::uint32_t>(first) + corner;
        }
    }
}

/// What a texture's KHR_texture_transform does to its UVs.
struct UvTransform {
    Vec2f offset{0};
    float rotation = 0;
    Vec2f scale{1};

    bool operator==(const UvTransform&) const = default;
};

/// By UV set, the transform of the first of the material's carried textures that uses it.
std::map<std::size_t, UvTransform> read_uv_transforms(const Json& material, Notes& notes) {
    std::map<std::size_t, UvTransform> transforms;
    const Json& pbr = member(material, "pbrMetallicRoughness");
    for (const Json* texture :
         {&member(pbr, "baseColorTexture"), &member(material, "normalTexture"), &member(material, "emissiveTexture"),
          &member(pbr, "metallicRoughnessTexture"), &member(material, "occlusionTexture")}) {
        if (texture->is_null()) continue;
        const Json& own = member(member(*texture, "extensions"), "KHR_texture_transform");
        const auto pair = [&](const char* key, float fallback) {
            return own.contains(key) ? Vec2f(own[key].at(0).get<float>(), own[key].at(1).get<float>())
                                     : Vec2f(fallback);
        };
        const UvTransform transform{pair("offset", 0), own.contains("rotation") ? own["rotation"].get<float>() : 0,
                                    pair("scale", 1)};
        const std::size_t set = size_member(own, "texCoord", size_member(*texture, "texCoord"));
        if (transforms.try_emplace(set, transform).first->second != transform) {
            notes.warn("material \"{}\": its textures have different transforms, and only the first is carried",
                       name_of(material));
        }
    }
    return transforms;
}

/// Other formats have no such transform, and packers use it to undo their quantising, so it goes into the UVs. It
/// scales, turns and then shifts, by the extension's specification; the turn's sense is that of three.js's
/// setUvTransform.
void transform_uvs(const UvTransform& transform, std::span<Vec2f> uvs) {
    const SinCos turn = sin_cos(transform.rotation);
    for (Vec2f& uv : uvs) {
        const Vec2f scaled = uv * transform.scale;
        uv = Vec2f(turn.cos * scaled.x + turn.sin * scaled.y, turn.cos * scaled.y - turn.sin * scaled.x) +
             transform.offset;
    }
}

void append_surface(const Document& document, AccessorReader& reader, const Json& primitive, std::size_t first,
                    Mesh& mesh, Notes& notes) {
    const Json& attributes = primitive.at("attributes");
    const std::size_t count = mesh.positions.size() - first;
    append_attribute(reader, member(attributes, "NORMAL"), first, count, Vec3f(0), mesh.normals);
    append_attribute(reader, member(attributes, "COLOR_0"), first, count, Vec4f(1), mesh.colours);
    for (std::size_t set = 0; attributes.contains(fmt::format("TEXCOORD_{}", set)); ++set) {
        if (set == mesh.uv_sets.size()) mesh.uv_sets.emplace_back();
        append_attribute(reader, attributes[fmt::format("TEXCOORD_{}", set)], first, count, Vec2f(0),
                         mesh.uv_sets[set]);
    }
    const Json& targets = member(primitive, "targets");
    mesh.morphs.resize(std::max(mesh.morphs.size(), targets.size()));
    for (std::size_t t = 0; t < targets.size(); ++t) {
        append_attribute(reader, member(targets[t], "POSITION"), first, count, Vec3f(0), mesh.morphs[t].offsets);
    }
    const Json& material = member(primitive, "material");
    const int index = material.is_null() ? -1 : static_cast<int>(checked_index(document.json, "materials", material));
    append_triangles(reader, primitive, first, index, mesh);
    if (index < 0) return;
    for (const auto& [set, transform] : read_uv_transforms(document.json["materials"][index], notes)) {
        if (transform != UvTransform() && set < mesh.uv_sets.size() && mesh.uv_sets[set].size() > first)
            transform_uvs(transform, std::span(mesh.uv_sets[set]).subspan(first));
    }
}

/// Primitives of one mesh need not have the same attributes.
void fill_gaps(Mesh& mesh) {
    const std::size_t count = mesh.positions.size();
    if (mesh.normals.size() != count) mesh.normals.clear();
    if (!mesh.colours.empty()) mesh.colours.resize(count, Vec4f(1));
    for (std::vector<Vec2f>& uvs : mesh.uv_sets) uvs.resize(count, Vec2f(0));
    for (MorphTarget& morph : mesh.morphs) morph.offsets.resize(count, Vec3f(0));
}

std::vector<SkinBone> read_skin(const Document& document, AccessorReader& reader, const Json& skin) {
    const Json& joints = skin.at("joints");
    const Json& binds = member(skin, "inverseBindMatrices");
    const std::vector<float> m = binds.is_null() ? std::vector<float>() : reader.floats(binds, 16);
    if (!binds.is_null() && m.size() < 16 * joints.size()) fail("its skin has too few bind matrices; export it again");
    std::vector<SkinBone> bones(joints.size());
    for (std::size_t i = 0; i < bones.size(); ++i) {
        bones[i].joint = document.joint_of_node[checked_index(document.json, "nodes", joints[i])];
        const auto column = [&](std::size_t c) {
            return Vec3(m[16 * i + 4 * c], m[16 * i + 4 * c + 1], m[16 * i + 4 * c + 2]);
        };
        if (!m.empty()) bones[i].inverse_bind = {Mat3(column(0), column(1), column(2)), column(3)};
    }
    return bones;
}

/// Older VRM files have them on a primitive, and not on the mesh.
const Json& morph_names(const Json& mesh) {
    const Json& own = member(member(mesh, "extras"), "targetNames");
    for (const Json& primitive : member(mesh, "primitives")) {
        const Json& names = member(member(primitive, "extras"), "targetNames");
        if (own.empty() && !names.empty()) return names;
    }
    return own;
}

Mesh read_mesh(const Document& document, AccessorReader& reader, const Json& node, ModelParts parts, Notes& notes) {
    const Json& source = element(document.json, "meshes", node["mesh"]);
    const bool everything = parts == ModelParts::everything;
    Mesh mesh;
    mesh.name = name_of(source, name_of(node));
    if (node.contains("skin")) mesh.bones = read_skin(document, reader, element(document.json, "skins", node["skin"]));
    for (const Json& primitive : member(source, "primitives")) {
        const Json& position = member(primitive.at("attributes"), "POSITION");
        if (position.is_null()) continue;
        const Json& accessor = element(document.json, "accessors", position);
        if (size_member(primitive, "mode", kTriangles) < kTriangles) {
            if (everything) notes.warn("mesh \"{}\": its points and lines are not carried", mesh.name);
            continue;
        }
        const std::size_t first = mesh.positions.size();
        const bool packed =
            member(primitive, "extensions").contains("KHR_draco_mesh_compression") && !accessor.contains("bufferView");
        const std::size_t count = packed ? decode_draco(document, primitive, reader) : size_member(accessor, "count");
        append_attribute(reader, position, first, count, Vec3f(0), mesh.positions);
        if (!mesh.bones.empty()) append_influences(reader, primitive["attributes"], first, mesh);
        if (everything) append_surface(document, reader, primitive, first, mesh, notes);
        if (!everything) append_triangles(reader, primitive, first, -1, mesh);
    }
    fill_gaps(mesh);
    const Json& names = morph_names(source);
    const Json& weights = member(node.contains("weights") ? node : source, "weights");
    for (std::size_t t = 0; t < mesh.morphs.size(); ++t) {
        mesh.morphs[t].name = t < names.size() ? names.at(t).get<std::string>() : fmt::format("target_{}", t);
        mesh.morphs[t].weight = t < weights.size() ? weights.at(t).get<float>() : 0;
    }
    return mesh;
}

int read_texture(const Document& document, AccessorReader& reader, const Json& reference, Model& model, Notes& notes) {
    if (reference.is_null()) return -1;
    const Json& source = member(element(document.json, "textures", member(reference, "index")), "source");
    if (source.is_null()) {
        notes.warn("a texture that has no PNG or JPEG image is not carried");
        return -1;
    }
    const Json& image = element(document.json, "images", source);
    const std::string uri = image.value("uri", "");
    if (!uri.empty() && !uri.starts_with("data:")) {
        const std::optional<Image> found = find_texture({decode_percent(uri)}, document.side_files, notes);
        return found ? add_image(model, *found) : -1;
    }
    const std::string bytes =
        uri.empty() ? std::string(reader.view_bytes(image.at("bufferView"))) : data_uri_bytes(uri);
    const std::string name = safe_file_name(name_of(image, "image_" + source.dump()));
    return add_image(model, {name + (image_mime_type(bytes) == "image/jpeg" ? ".jpg" : ".png"), bytes});
}

Material read_material(const Document& document, AccessorReader& reader, const Json& source, Model& model,
                       Notes& notes) {
    const Json& pbr = member(source, "pbrMetallicRoughness");
    const auto number = [](const Json& value, float fallback) {
        return value.is_null() ? fallback : value.get<float>();
    };
    Material material;
    material.name = name_of(source, fmt::format("material_{}", model.materials.size()));
    for (int c = 0; c < 4 && pbr.contains("baseColorFactor"); ++c) material.colour[c] = pbr["baseColorFactor"].at(c);
    for (int c = 0; c < 3 && source.contains("emissiveFactor"); ++c)
        material.emissive[c] = source["emissiveFactor"].at(c);
    if (member(source, "alphaMode") != "BLEND") material.colour.a = 1;
    material.metallic = number(member(pbr, "metallicFactor"), 1);
    material.roughness = number(member(pbr, "roughnessFactor"), 1);
    material.colour_texture = read_texture(document, reader, member(pbr, "baseColorTexture"), model, notes);
    material.normal_texture = read_texture(document, reader, member(source, "normalTexture"), model, notes);
    material.emissive_texture = read_texture(document, reader, member(source, "emissiveTexture"), model, notes);
    std::vector<std::string> lost;
    if (pbr.contains("metallicRoughnessTexture")) lost.emplace_back("metallicRoughnessTexture");
    if (source.contains("occlusionTexture")) lost.emplace_back("occlusionTexture");
    for (const auto& extension : member(source, "extensions").items()) lost.push_back(extension.key());
    if (!lost.empty())
        notes.warn("material \"{}\": not carried to another format: {}", material.name, quoted_list(lost));
    return material;
}

/// For each joint. A file whose scene names no nodes shows them all.
std::vector<bool> in_default_scene(const Document& document) {
    const Json& scenes = member(document.json, "scenes");
    const std::size_t index = size_member(document.json, "scene");
    const Json& tops = member(scenes.is_array() && index < scenes.size() ? scenes[index] : scenes, "nodes");
    std::vector<bool> shown(document.skeleton.joints.size(), tops.empty());
    for (const Json& node : tops) shown[document.joint_of_node[checked_index(document.json, "nodes", node)]] = true;
    for (int j = 0; j < document.skeleton.size(); ++j) {
        if (const int parent = document.skeleton[j].parent; parent != kNoJoint && shown[parent]) shown[j] = true;
    }
    return shown;
}

/// A file cannot be shown without the extensions that it requires. One that is not known may hold the meshes.
void require_known_extensions(const Document& document) {
    for (const Json& item : member(document.json, "extensionsRequired")) {
        if (item.is_string() && is_known_extension(item.get<std::string>())) continue;
        fail("it requires the extension {}, which rigbake cannot read; bake it to glTF, or set output.meshes to false",
             item.dump());
    }
}

void warn_of_the_rest(const Document& document, Notes& notes) {
    std::vector<std::string> lost;
    if (document.json.contains("cameras")) lost.emplace_back("cameras");
    for (const auto& extension : member(document.json, "extensions").items()) lost.push_back(extension.key());
    const Json& nodes = member(document.json, "nodes");
    if (std::any_of(nodes.begin(), nodes.end(), [](const Json& node) { return node.contains("extras"); })) {
        lost.emplace_back("node extras");
    }
    if (!lost.empty()) notes.warn("not carried to another format: {}", quoted_list(lost));
}

}  // namespace

Model read_model(const Document& document, ModelParts parts, Notes& notes) {
    if (parts == ModelParts::everything) require_known_extensions(document);
    AccessorReader reader(document);
    Model model;
    const std::vector<bool> rigid = holds_rigid_part(document.skeleton);
    const std::vector<bool> shown = in_default_scene(document);
    for (int joint = 0; joint < document.skeleton.size(); ++joint) {
        const Json& node = document.json["nodes"][document.node_of_joint[joint]];
        const bool is_loose = !node.contains("skin") && !rigid[joint];
        if (!node.contains("mesh") || (parts != ModelParts::everything && is_loose != (parts == ModelParts::loose)))
            continue;
        if (!shown[joint]) {
            if (parts == ModelParts::everything) notes.note("meshes outside the default scene are not carried");
            continue;
        }
        Mesh mesh = at_place(fmt::format("the mesh of /nodes/{}", document.node_of_joint[joint]),
                             [&] { return read_mesh(document, reader, node, parts, notes); });
        mesh.joint = joint;
        if (!mesh.positions.empty() || parts == ModelParts::skins) model.meshes.push_back(std::move(mesh));
    }
    if (parts != ModelParts::everything) return model;
    for (const Json& source : member(document.json, "materials")) {
        model.materials.push_back(at_place(fmt::format("/materials/{}", model.materials.size()),
                                           [&] { return read_material(document, reader, source, model, notes); }));
    }
    warn_of_the_rest(document, notes);
    return model;
}

}  // namespace rigbake::gltf
