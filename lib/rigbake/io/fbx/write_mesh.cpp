#include "rigbake/io/fbx/write_mesh.hpp"

#include <map>

#include "rigbake/base/text.hpp"

namespace rigbake::fbx {
namespace {

template <class T>
Value flat_array(const std::vector<T>& items) {
    std::vector<double> numbers;
    for (const T& item : items) {
        for (int c = 0; c < T::length(); ++c) numbers.push_back(item[c]);
    }
    return array_value(numbers);
}

std::int64_t add_texture(Builder& builder, const Image& image, const std::string& file) {
    Record& video = builder.add("Video", file, "Video", "Clip");
    const std::int64_t video_id = builder.last_id();
    video.add("Type", {"Clip"});
    set_property(video, "Path", "KString", "XRefUrl", "", {file});
    video.add("UseMipMap", {0});
    video.add("Filename", {file});
    video.add("RelativeFilename", {file});
    video.add("Content", {raw_value(image.bytes)});
    Record& texture = builder.add("Texture", file, "Texture", "");
    texture.add("Type", {"TextureVideoClip"});
    texture.add("Version", {202});
    texture.add("TextureName", {object_name(file, "Texture")});
    set_property(texture, "UseMaterial", "bool", "", "", {1});
    texture.add("Media", {object_name(file, "Video")});
    texture.add("FileName", {file});
    texture.add("RelativeFilename", {file});
    builder.connect(video_id, builder.last_id());
    return builder.last_id();
}

std::int64_t add_material(Builder& builder, const Material& material, const std::vector<std::int64_t>& textures) {
    Record& record = builder.add("Material", material.name, "Material", "");
    record.add("Version", {102});
    record.add("ShadingModel", {"phong"});
    record.add("MultiLayer", {0});
    const auto colour = [&](const char* name, const Vec3& c) {
        set_property(record, name, "Color", "", "A", {c.r, c.g, c.b});
    };
    const auto number = [&](const char* name, double value) { set_property(record, name, "Number", "", "A", {value}); };
    colour("DiffuseColor", Vec3(material.colour));
    number("DiffuseFactor", 1);
    colour("EmissiveColor", material.emissive);
    number("EmissiveFactor", 1);
    colour("TransparentColor", Vec3(1));
    number("TransparencyFactor", 1.0 - material.colour.a);
    number("Opacity", material.colour.a);
    for (const char* name : {"Shininess", "ShininessExponent"})
        number(name, std::pow(10 * (1.0 - material.roughness), 2));
    number("ReflectionFactor", material.metallic);
    const std::int64_t id = builder.last_id();
    if (material.colour_texture >= 0) builder.connect(textures[material.colour_texture], id, "DiffuseColor");
    if (material.normal_texture >= 0) builder.connect(textures[material.normal_texture], id, "NormalMap");
    if (material.emissive_texture >= 0) builder.connect(textures[material.emissive_texture], id, "EmissiveColor");
    return id;
}

/// Adds a LayerElement to the geometry and to its entry in `layers`.
Record& add_element(Record& geometry, std::vector<Record>& layers, const char* kind, int index, const std::string& name,
                    const char* mapping, const char* reference) {
    while (std::ssize(layers) <= index) {
        layers.push_back({"Layer", {static_cast<std::int32_t>(layers.size())}, {}, true});
        layers.back().add("Version", {100});
    }
    Record& entry = layers[index].add("LayerElement");
    entry.add("Type", {kind});
    entry.add("TypedIndex", {index});
    Record& element = geometry.add(kind, {index});
    element.add("Version", {101});
    element.add("Name", {name});
    element.add("MappingInformationType", {mapping});
    element.add("ReferenceInformationType", {reference});
    return element;
}

/// `to_file` takes the mesh's points to the numbers that are stored. `slots` has each triangle's material slot.
std::int64_t add_geometry(Builder& builder, const Mesh& mesh, const Affine& to_file,
                          const std::vector<std::int32_t>& slots) {
    Record& geometry = builder.add("Geometry", mesh.name, "Geometry", "Mesh");
    std::vector<Vec3> points;
    for (const Vec3f& position : mesh.positions) points.push_back(to_file * Vec3(position));
    const std::vector<std::int32_t> corners(mesh.corners.begin(), mesh.corners.end());
    std::vector<std::int32_t> polygons = corners;
    for (std::size_t i = 2; i < polygons.size(); i += 3) polygons[i] = ~polygons[i];
    geometry.add("Vertices", {flat_array(points)});
    geometry.add("PolygonVertexIndex", {array_value(polygons)});
    geometry.add("GeometryVersion", {124});
    std::vector<Record> layers;
    if (!mesh.normals.empty()) {
        const Mat3 to_normal = glm::transpose(inverse(to_file).basis);
        std::vector<Vec3> normals;
        for (const std::int32_t vertex : corners)
            normals.push_back(unit_or(to_normal * Vec3(mesh.normals[vertex]), kUp));
        add_element(geometry, layers, "LayerElementNormal", 0, "", "ByPolygonVertex", "Direct")
            .add("Normals", {flat_array(normals)});
    }
    if (!mesh.colours.empty()) {
        Record& element =
            add_element(geometry, layers, "LayerElementColor", 0, "colours", "ByPolygonVertex", "IndexToDirect");
        element.add("Colors", {flat_array(mesh.colours)});
        element.add("ColorIndex", {array_value(corners)});
    }
    for (int set = 0; set < std::ssize(mesh.uv_sets); ++set) {
        std::vector<Vec2> uvs;
        for (const Vec2f& uv : mesh.uv_sets[set]) uvs.emplace_back(uv.x, 1.0 - uv.y);
        Record& element = add_element(geometry, layers, "LayerElementUV", set, fmt::format("map{}", set + 1),
                                      "ByPolygonVertex", "IndexToDirect");
        element.add("UV", {flat_array(uvs)});
        element.add("UVIndex", {array_value(corners)});
    }
    add_element(geometry, layers, "LayerElementMaterial", 0, "", "ByPolygon", "IndexToDirect")
        .add("Materials", {array_value(slots)});
    geometry.children.insert(geometry.children.end(), layers.begin(), layers.end());
    return builder.last_id();
}

void add_morphs(Builder& builder, const Mesh& mesh, const Affine& to_file, std::int64_t geometry) {
    if (mesh.morphs.empty()) return;
    builder.add("Deformer", mesh.name, "Deformer", "BlendShape").add("Version", {100});
    const std::int64_t deformer = builder.last_id();
    builder.connect(deformer, geometry);
    for (const MorphTarget& morph : mesh.morphs) {
        Record& channel = builder.add("Deformer", morph.name, "SubDeformer", "BlendShapeChannel");
        const std::int64_t channel_id = builder.last_id();
        channel.add("Version", {100});
        set_property(channel, "DeformPercent", "Number", "", "A", {100.0 * morph.weight});
        channel.add("DeformPercent", {100.0 * morph.weight});
        channel.add("FullWeights", {array_value<double>({100})});
        builder.connect(channel_id, deformer);
        std::vector<std::int32_t> points;
        std::vector<Vec3> offsets;
        for (int v = 0; v < std::ssize(morph.offsets); ++v) {
            if (v > 0 && morph.offsets[v] == Vec3f(0)) continue;  // Readers drop a shape with no points at all.
            points.push_back(v);
            offsets.push_back(to_file.basis * Vec3(morph.offsets[v]));
        }
        Record& shape = builder.add("Geometry", morph.name, "Geometry", "Shape");
        shape.add("Version", {100});
        shape.add("Indexes", {array_value(points)});
        shape.add("Vertices", {flat_array(offsets)});
        shape.add("Normals", {flat_array(std::vector(offsets.size(), Vec3(0)))});
        builder.connect(builder.last_id(), channel_id);
    }
}

/// `to_node` takes the mesh's points to its node's space, and `rest` each node's on to the file's world; in metres.
void add_skin(Builder& builder, const Tree& tree, const Skeleton& skeleton, const Mesh& mesh, const Affine& to_node,
              const std::vector<Affine>& rest, std::int64_t geometry, std::map<int, Affine>& bind_pose) {
    const Affine& node_world = rest[mesh.joint];
    Record& skin = builder.add("Deformer", mesh.name, "Deformer", "Skin");
    const std::int64_t skin_id = builder.last_id();
    skin.add("Version", {101});
    skin.add("Link_DeformAcuracy", {50.0});
    builder.connect(skin_id, geometry);
    std::vector<std::vector<std::int32_t>> points(mesh.bones.size());
    std::vector<std::vector<double>> weights(mesh.bones.size());
    for (int v = 0; v < std::ssize(mesh.influences); ++v) {
        for (const Influence& influence : mesh.influences[v]) {
            points[influence.bone].push_back(v);
            weights[influence.bone].push_back(influence.weight);
        }
    }
    bind_pose[mesh.joint] = node_world;
    for (std::size_t b = 0; b < mesh.bones.size(); ++b) {
        const int joint = mesh.bones[b].joint;
        const Affine node_to_bone = mesh.bones[b].inverse_bind * inverse(to_node);
        bind_pose[joint] = node_world * inverse(node_to_bone);
        Record& cluster = builder.add("Deformer", skeleton[joint].name, "SubDeformer", "Cluster");
        cluster.add("Version", {100});
        cluster.add("UserData", {"", ""});
        if (!points[b].empty()) {
            cluster.add("Indexes", {array_value(points[b])});
            cluster.add("Weights", {array_value(weights[b])});
        }
        cluster.add("Transform", {matrix_value(node_to_bone, tree.axes.unit_m)});
        cluster.add("TransformLink", {matrix_value(bind_pose[joint], tree.axes.unit_m)});
        // Blender takes the node above the top bone for the armature, and its place at binding from this.
        int armature = skeleton[joint].parent;
        for (int above = armature; above != kNoJoint; above = skeleton[above].parent)
            armature = skeleton[above].is_bone ? skeleton[above].parent : armature;
        cluster.add("TransformAssociateModel",
                    {matrix_value(armature == kNoJoint ? Affine() : rest[armature], tree.axes.unit_m)});
        builder.connect(builder.last_id(), skin_id);
        builder.connect(tree.nodes[joint].id, builder.last_id());
    }
}

/// `rest` is every joint's world transform in the file's axes. A bind pose has to list its nodes' ancestors too.
void add_bind_pose(Builder& builder, const Tree& tree, const std::vector<Affine>& rest,
                   std::map<int, Affine> bind_pose) {
    if (bind_pose.empty()) return;
    for (int j = static_cast<int>(rest.size()); j-- > 0;) {
        const int parent = tree.nodes[j].parent;
        if (parent >= 0 && bind_pose.contains(j)) bind_pose.try_emplace(parent, rest[parent]);
    }
    Record& pose = builder.add("Pose", "BindPose", "Pose", "BindPose");
    pose.add("Type", {"BindPose"});
    pose.add("Version", {100});
    pose.add("NbPoseNodes", {static_cast<std::int32_t>(bind_pose.size())});
    for (const auto& [joint, world] : bind_pose) {
        Record& node = pose.add("PoseNode");
        node.add("Node", {tree.nodes[joint].id});
        node.add("Matrix", {matrix_value(world, tree.axes.unit_m)});
    }
}

}  // namespace

Value matrix_value(const Affine& a, double unit_m) {
    return flat_array<glm::dvec4>({{a.basis[0], 0}, {a.basis[1], 0}, {a.basis[2], 0}, {a.position / unit_m, 1}});
}

void add_model(Builder& builder, const Tree& tree, const Skeleton& skeleton, const Model& model) {
    std::vector<std::int64_t> textures;
    DistinctNames taken;
    for (const Image& image : model.images) {
        // Importers unpack embedded textures by name.
        const Path name = path_from_text(safe_file_name(image.name));
        textures.push_back(add_texture(builder, image, taken.claim(path_text(name.stem())) + extension_of(name)));
    }
    std::map<int, std::int64_t> materials;
    std::vector<Affine> rest = rest_world(skeleton);
    for (Affine& world : rest) world = Affine{glm::mat3_cast(glm::conjugate(tree.axes.rotation)), Vec3(0)} * world;
    std::map<int, Affine> bind_pose;
    for (const Mesh& mesh : model.meshes) {
        const std::int64_t node = tree.nodes[mesh.joint].id;
        std::vector<int> used;
        std::vector<std::int32_t> slots;
        for (const int material : mesh.triangle_materials) {
            const auto slot = std::find(used.begin(), used.end(), material) - used.begin();
            slots.push_back(static_cast<std::int32_t>(slot));
            if (slot < std::ssize(used)) continue;
            used.push_back(material);
            if (!materials.contains(material)) {
                materials[material] =
                    add_material(builder, material >= 0 ? model.materials[material] : Material{"default"}, textures);
            }
            builder.connect(materials[material], node);
        }
        // glTF ignores a skinned mesh's node, but FBX importers do not: the points go where the top bone holds them.
        Affine to_node;
        if (!mesh.bones.empty()) {
            const SkinBone& top =
                *std::min_element(mesh.bones.begin(), mesh.bones.end(),
                                  [](const SkinBone& a, const SkinBone& b) { return a.joint < b.joint; });
            to_node = inverse(rest[mesh.joint]) * rest[top.joint] * top.inverse_bind;
        }
        const Affine to_file = Affine{Mat3(1 / tree.axes.unit_m), Vec3(0)} * to_node;
        const std::int64_t geometry = add_geometry(builder, mesh, to_file, slots);
        builder.connect(geometry, node);
        add_morphs(builder, mesh, to_file, geometry);
        if (!mesh.bones.empty()) add_skin(builder, tree, skeleton, mesh, to_node, rest, geometry, bind_pose);
    }
    add_bind_pose(builder, tree, rest, std::move(bind_pose));
}

}  // namespace rigbake::fbx
