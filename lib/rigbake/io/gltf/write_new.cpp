// Builds a glTF document for a character that came from another format.

#include <map>
#include <numeric>

#include "rigbake/base/bytes.hpp"
#include "rigbake/io/gltf/accessor.hpp"
#include "rigbake/io/gltf/draft.hpp"
#include "rigbake/io/gltf/gltf.hpp"

namespace rigbake::gltf {
namespace {

constexpr int kVertexData = 34962;
constexpr int kIndexData = 34963;

template <class T>
std::size_t add_accessor(Draft& draft, const std::vector<T>& data, int type, int width, std::size_t count, int target) {
    return add_element(draft, "accessors", make_accessor(add_view(draft, bytes_of(data), target), type, width, count));
}

/// The values of `vertices` as a float attribute.
template <class T>
std::size_t add_attribute(Draft& draft, const std::vector<T>& values, const std::vector<std::uint32_t>& vertices,
                          bool with_bounds = false) {
    std::vector<T> picked;
    T low = values[vertices[0]];
    T high = low;
    for (const std::uint32_t vertex : vertices) {
        picked.push_back(values[vertex]);
        low = glm::min(low, picked.back());
        high = glm::max(high, picked.back());
    }
    const std::size_t index = add_accessor(draft, picked, kFloat, T::length(), picked.size(), kVertexData);
    for (int c = 0; with_bounds && c < T::length(); ++c) {
        draft.json["accessors"][index]["min"].push_back(low[c]);
        draft.json["accessors"][index]["max"].push_back(high[c]);
    }
    return index;
}

/// Every weight is kept, four to a set, heaviest first.
void add_weights(Draft& draft, const Mesh& mesh, const std::vector<std::uint32_t>& vertices, Json& attributes,
                 Notes& notes) {
    std::size_t most = 1;
    for (const std::uint32_t vertex : vertices) most = std::max(most, mesh.influences[vertex].size());
    if (most > 4) {
        notes.note(
            "mesh \"{}\" has more than four weights on some vertices; all are written, and an engine that reads "
            "only four bends those a little differently",
            mesh.name);
    }
    for (std::size_t first = 0; first < most; first += 4) {
        std::vector<std::uint16_t> bones;
        std::vector<float> weights;
        for (const std::uint32_t vertex : vertices) {
            const std::vector<Influence>& list = mesh.influences[vertex];
            for (std::size_t i = first; i < first + 4; ++i) {
                bones.push_back(i < list.size() ? static_cast<std::uint16_t>(list[i].bone) : 0);
                weights.push_back(i < list.size() ? list[i].weight : 0);
            }
        }
        attributes[fmt::format("JOINTS_{}", first / 4)] =
            add_accessor(draft, bones, kUnsignedShort, 4, vertices.size(), kVertexData);
        attributes[fmt::format("WEIGHTS_{}", first / 4)] =
            add_accessor(draft, weights, kFloat, 4, vertices.size(), kVertexData);
    }
}

Json make_primitive(Draft& draft, const Mesh& mesh, int material, const Model& model, Notes& notes) {
    constexpr std::uint32_t kUnused = UINT32_MAX;
    std::vector<std::uint32_t> new_index(mesh.positions.size(), kUnused);
    std::vector<std::uint32_t> vertices;
    std::vector<std::uint32_t> corners;
    for (std::size_t i = 0; i < mesh.corners.size(); ++i) {
        if (mesh.triangle_materials[i / 3] != material) continue;
        std::uint32_t& index = new_index[mesh.corners[i]];
        if (index == kUnused) {
            index = static_cast<std::uint32_t>(vertices.size());
            vertices.push_back(mesh.corners[i]);
        }
        corners.push_back(index);
    }
    Json attributes{{"POSITION", add_attribute(draft, mesh.positions, vertices, true)}};
    if (!mesh.normals.empty()) {
        std::vector<Vec3f> normals = mesh.normals;
        for (Vec3f& normal : normals) normal = unit_or(normal, kUp);
        attributes["NORMAL"] = add_attribute(draft, normals, vertices);
    }
    for (std::size_t set = 0; set < mesh.uv_sets.size(); ++set) {
        attributes[fmt::format("TEXCOORD_{}", set)] = add_attribute(draft, mesh.uv_sets[set], vertices);
    }
    if (mesh.uv_sets.empty() && material >= 0) {
        const Material& m = model.materials[material];
        if (std::max({m.colour_texture, m.normal_texture, m.emissive_texture}) >= 0) {
            attributes["TEXCOORD_0"] = add_attribute(draft, std::vector(mesh.positions.size(), Vec2f(0)), vertices);
        }
    }
    if (!mesh.colours.empty()) {
        std::vector<Vec4f> colours = mesh.colours;
        for (Vec4f& colour : colours) colour = glm::clamp(colour, 0.0F, 1.0F);
        attributes["COLOR_0"] = add_attribute(draft, colours, vertices);
    }
    if (!mesh.bones.empty()) add_weights(draft, mesh, vertices, attributes, notes);
    Json primitive{{"attributes", attributes},
                   {"indices", add_accessor(draft, corners, kUnsignedInt, 1, corners.size(), kIndexData)}};
    if (material >= 0) primitive["material"] = material;
    for (const MorphTarget& morph : mesh.morphs) {
        primitive["targets"].push_back({{"POSITION", add_attribute(draft, morph.offsets, vertices, true)}});
    }
    return primitive;
}

std::size_t add_skin(Draft& draft, const std::vector<SkinBone>& bones) {
    Json joints = Json::array();
    std::vector<Vec4f> columns;
    for (const SkinBone& bone : bones) {
        joints.push_back(bone.joint);
        for (int c = 0; c < 3; ++c) columns.emplace_back(bone.inverse_bind.basis[c], 0);
        columns.emplace_back(bone.inverse_bind.position, 1);
    }
    const std::size_t binds = add_accessor(draft, columns, kFloat, 16, bones.size(), 0);
    return add_element(draft, "skins", {{"joints", joints}, {"inverseBindMatrices", binds}});
}

void add_mesh(Draft& draft, const Mesh& mesh, const Model& model, Notes& notes) {
    std::vector<int> materials;
    for (const int material : mesh.triangle_materials) {
        if (std::find(materials.begin(), materials.end(), material) == materials.end()) materials.push_back(material);
    }
    if (materials.empty()) return;
    Json json{{"name", mesh.name}};
    for (const int material : materials)
        json["primitives"].push_back(make_primitive(draft, mesh, material, model, notes));
    for (const MorphTarget& morph : mesh.morphs) {
        json["weights"].push_back(morph.weight);
        json["extras"]["targetNames"].push_back(morph.name);
    }
    Json node{{"mesh", add_element(draft, "meshes", std::move(json))}};
    if (!mesh.bones.empty()) node["skin"] = add_skin(draft, mesh.bones);
    draft.json["nodes"][mesh.joint].update(node);
}

void add_materials(Draft& draft, const Model& model, Notes& notes) {
    std::map<int, std::size_t> texture_of_image;
    for (int i = 0; i < std::ssize(model.images); ++i) {
        Image image = model.images[i];
        if (image_mime_type(image.bytes).empty()) image.bytes = convert_to_png(image.bytes);
        const std::string_view type = image_mime_type(image.bytes);
        if (type.empty()) {
            notes.warn("texture \"{}\" is not carried: it is no PNG, JPEG, TGA or BMP; convert it", image.name);
            continue;
        }
        const std::size_t view = add_view(draft, image.bytes);
        const std::size_t source =
            add_element(draft, "images", {{"name", image.name}, {"mimeType", type}, {"bufferView", view}});
        texture_of_image[i] = add_element(draft, "textures", {{"source", source}});
    }
    const auto link = [&](Json& owner, const char* key, int image) {
        if (texture_of_image.contains(image)) owner[key] = {{"index", texture_of_image[image]}};
    };
    for (const Material& material : model.materials) {
        const Vec4f c = glm::clamp(material.colour, 0.0F, 1.0F);
        const Vec3f e = glm::clamp(material.emissive, 0.0F, 1.0F);
        Json pbr{{"baseColorFactor", {c.r, c.g, c.b, c.a}},
                 {"metallicFactor", material.metallic},
                 {"roughnessFactor", material.roughness}};
        link(pbr, "baseColorTexture", material.colour_texture);
        Json json{{"name", material.name}, {"pbrMetallicRoughness", pbr}};
        if (e != Vec3f(0)) json["emissiveFactor"] = {e.r, e.g, e.b};
        if (c.a < 1) json["alphaMode"] = "BLEND";
        link(json, "normalTexture", material.normal_texture);
        link(json, "emissiveTexture", material.emissive_texture);
        add_element(draft, "materials", std::move(json));
    }
}

/// Importers make an armature only of nodes that a skin lists, so a skeleton with no mesh gets a skin for each tree.
void add_bare_skins(Draft& draft, const Skeleton& skeleton) {
    const std::vector<Affine> world = rest_world(skeleton);
    std::vector<int> top(skeleton.size());
    std::map<int, std::vector<SkinBone>> trees;
    for (int j = 0; j < skeleton.size(); ++j) {
        top[j] = skeleton[j].parent == kNoJoint ? j : top[skeleton[j].parent];
        if (skeleton[j].is_bone) trees[top[j]].push_back({j, inverse(world[j])});
    }
    for (const auto& tree : trees) add_skin(draft, tree.second);
}

/// glTF wants the joints of a skin in one tree.
bool needs_common_root(const Skeleton& skeleton, const Model& model) {
    return std::any_of(model.meshes.begin(), model.meshes.end(), [&](const Mesh& mesh) {
        return std::any_of(mesh.bones.begin(), mesh.bones.end(), [&](const SkinBone& bone) {
            return common_ancestor(skeleton, bone.joint, mesh.bones[0].joint) == kNoJoint;
        });
    });
}

}  // namespace

Draft new_draft(const Skeleton& skeleton, const Model& model, Notes& notes) {
    Draft draft;
    draft.json["asset"] = {{"version", "2.0"}, {"generator", "rigbake"}};
    draft.node_of_joint.resize(skeleton.joints.size());
    std::iota(draft.node_of_joint.begin(), draft.node_of_joint.end(), 0);
    Json tops = Json::array();
    for (int j = 0; j < skeleton.size(); ++j) {
        Json node{{"name", skeleton[j].name}};
        set_node_transform(node, skeleton[j].rest);
        add_element(draft, "nodes", std::move(node));
        (skeleton[j].parent == kNoJoint ? tops : draft.json["nodes"][skeleton[j].parent]["children"]).push_back(j);
    }
    if (needs_common_root(skeleton, model)) {
        tops = Json::array({add_element(draft, "nodes", {{"name", "RootNode"}, {"children", tops}})});
    }
    draft.json["scene"] = add_element(draft, "scenes", tops.empty() ? Json::object() : Json{{"nodes", tops}});
    add_materials(draft, model, notes);
    for (const Mesh& mesh : model.meshes) add_mesh(draft, mesh, model, notes);
    if (!draft.json.contains("skins")) add_bare_skins(draft, skeleton);
    return draft;
}

std::vector<OutputFile> write_new(const Skeleton& skeleton, const Model& model, std::vector<Clip> clips,
                                  const Path& path, const WriteOptions& options, Notes& notes) {
    Draft draft = new_draft(skeleton, model, notes);
    add_animations(draft, skeleton, std::move(clips), {}, options);
    return finish(std::move(draft), path, options.format, notes);
}

}  // namespace rigbake::gltf
