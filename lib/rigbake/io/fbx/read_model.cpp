// The meshes and skins of an FBX file.

#include <map>
#include <set>

#include "rigbake/base/text.hpp"
#include "rigbake/io/fbx/document.hpp"
#include "rigbake/io/fbx/fbx.hpp"
#include "rigbake/io/rigid_parts.hpp"
#include "rigbake/io/triangulate.hpp"

namespace rigbake::fbx {
namespace {

/// A polygon's corner, by each of the ways in which a layer element can be mapped.
struct Corner {
    std::size_t polygon = 0;
    std::size_t index = 0;  ///< Among all corners.
    std::size_t point = 0;  ///< The control point.
};

/// A LayerElement: normals, UVs, colours or materials.
struct Attribute {
    std::string mapping;
    std::vector<float> numbers;
    std::vector<std::int32_t> indices;
    std::size_t width = 0;

    /// Zeros where the file has no value.
    [[nodiscard]] Vec4f at(const Corner& corner) const {
        std::size_t i =
            mapping == "ByPolygonVertex" ? corner.index : (mapping == "ByPolygon" ? corner.polygon : corner.point);
        if (mapping == "AllSame") i = 0;
        if (!indices.empty()) i = i < indices.size() && indices[i] >= 0 ? indices[i] : numbers.size();
        Vec4f value(0);
        for (std::size_t c = 0; c < width && (i + 1) * width <= numbers.size(); ++c) {
            if (std::isfinite(numbers[i * width + c])) value[static_cast<int>(c)] = numbers[i * width + c];
        }
        return value;
    }
};

Attribute read_attribute(const Record& element, const char* values, const char* indices, std::size_t width) {
    const bool direct = element["ReferenceInformationType"].text() == "Direct";
    return {element["MappingInformationType"].text(), read_array<float>(element[values]),
            direct ? std::vector<std::int32_t>() : read_array<std::int32_t>(element[indices]), width};
}

Affine read_matrix(const Record& record, double unit_m) {
    const std::vector<double> m = read_array<double>(record);
    if (m.size() < 16) return {};
    const auto column = [&](std::size_t c) { return Vec3(m[4 * c], m[4 * c + 1], m[4 * c + 2]); };
    return {Mat3(column(0), column(1), column(2)), column(3) * unit_m};
}

/// From the geometry's numbers to the node's space in metres. A geometric transform moves the mesh but no children.
Affine geometry_to_node(const Object& model, double unit_m) {
    return to_affine({vector_property(model, "GeometricTranslation", Vec3(0)) * unit_m,
                      euler_to_rotation(vector_property(model, "GeometricRotation", Vec3(0)), 0),
                      vector_property(model, "GeometricScaling", Vec3(1)) * unit_m});
}

/// Fills in bones, and influences by control point.
void read_skin(const Document& document, const Object& geometry, const std::map<const Object*, int>& joint_of,
               Mesh& mesh, Notes& notes) {
    const std::vector<const Object*> skins = linked(geometry.children, "Deformer", "Skin");
    if (skins.empty()) return;
    const std::string& method = (*skins[0]->record)["SkinningType"].text();
    if (method == "DualQuaternion" || method == "Blend")
        notes.warn("mesh \"{}\": dual quaternion skinning is carried as linear", mesh.name);
    if (skins.size() > 1) notes.warn("mesh \"{}\": only the first of its {} skins is carried", mesh.name, skins.size());
    mesh.influences.resize(mesh.positions.size());
    for (const Object* cluster : linked(skins[0]->children, "Deformer", "Cluster")) {
        const std::vector<const Object*> links = linked(cluster->children, "Model");
        if (links.empty() || !joint_of.contains(links[0])) continue;
        const Record& record = *cluster->record;
        const int joint = joint_of.at(links[0]);
        const auto known =
            std::find_if(mesh.bones.begin(), mesh.bones.end(), [&](const SkinBone& b) { return b.joint == joint; });
        const auto bone = static_cast<int>(known - mesh.bones.begin());
        // As stored, a cluster's Transform already goes from the mesh's node to the bone.
        if (known == mesh.bones.end())
            mesh.bones.push_back({joint, read_matrix(record["Transform"], document.tree.axes.unit_m)});
        const auto points = read_array<std::int32_t>(record["Indexes"]);
        const auto weights = read_array<float>(record["Weights"]);
        for (std::size_t i = 0; i < std::min(points.size(), weights.size()); ++i) {
            if (points[i] >= 0 && points[i] < std::ssize(mesh.positions))
                mesh.influences[points[i]].push_back({bone, weights[i]});
        }
    }
}

/// Fills in morph targets by control point.
void read_morphs(const Object& model, const Affine& to_node, Mesh& mesh, Notes& notes) {
    for (const Object* channel : morph_channels(model)) {
        MorphTarget& morph = mesh.morphs.emplace_back();
        morph.name = channel->name;
        morph.weight = static_cast<float>(number_property(*channel, "DeformPercent", 0) / 100);
        morph.offsets.resize(mesh.positions.size(), Vec3f(0));
        const std::vector<const Object*> shapes = linked(channel->children, "Geometry", "Shape");
        if (shapes.empty()) continue;
        if (shapes.size() > 1) notes.warn("morph target \"{}\": its in-between shapes are not carried", morph.name);
        const auto points = read_array<std::int32_t>((*shapes.back()->record)["Indexes"]);
        const auto offsets = read_array<double>((*shapes.back()->record)["Vertices"]);
        for (std::size_t i = 0; i < std::min(points.size(), offsets.size() / 3); ++i) {
            if (points[i] < 0 || points[i] >= std::ssize(mesh.positions)) continue;
            morph.offsets[points[i]] = to_node.basis * Vec3(offsets[3 * i], offsets[3 * i + 1], offsets[3 * i + 2]);
        }
    }
}

/// Replaces per-point values by per-vertex ones.
template <class T>
void spread(std::vector<T>& values, const std::vector<std::size_t>& point_of_vertex) {
    if (values.empty()) return;
    std::vector<T> result;
    result.reserve(point_of_vertex.size());
    for (const std::size_t point : point_of_vertex) result.push_back(values[point]);
    values = std::move(result);
}

/// Triangulates, and splits each control point into a vertex for each normal, UV and colour that it has.
void read_surface(const Record& geometry, const Affine& to_node, const std::vector<int>& materials, Mesh& mesh) {
    const Attribute normals = read_attribute(geometry["LayerElementNormal"], "Normals", "NormalsIndex", 3);
    const Attribute colours = read_attribute(geometry["LayerElementColor"], "Colors", "ColorIndex", 4);
    const Attribute slots = read_attribute(geometry["LayerElementMaterial"], "Materials", "", 1);
    std::vector<Attribute> uv_sets;
    for (const Record& element : geometry.children) {
        if (element.name == "LayerElementUV") uv_sets.push_back(read_attribute(element, "UV", "UVIndex", 2));
    }
    mesh.uv_sets.resize(uv_sets.size());
    const Mat3 normal_to_node = glm::transpose(inverse(to_node).basis);
    const bool mirrored = glm::determinant(to_node.basis) < 0;

    std::vector<std::size_t> point_of_vertex;
    std::map<std::pair<std::size_t, std::vector<float>>, std::uint32_t> known;
    const auto vertex_of = [&](const Corner& corner) {
        std::vector<Vec4f> values{normals.at(corner), colours.at(corner)};
        for (const Attribute& uvs : uv_sets) values.push_back(uvs.at(corner));
        std::vector<float> key;
        for (const Vec4f& v : values) key.insert(key.end(), {v.x, v.y, v.z, v.w});
        const auto [found, added] =
            known.try_emplace({corner.point, key}, static_cast<std::uint32_t>(point_of_vertex.size()));
        if (!added) return found->second;
        point_of_vertex.push_back(corner.point);
        if (!normals.numbers.empty()) mesh.normals.emplace_back(unit_or(normal_to_node * Vec3(values[0]), kUp));
        if (!colours.numbers.empty()) mesh.colours.push_back(values[1]);
        for (std::size_t set = 0; set < uv_sets.size(); ++set)
            mesh.uv_sets[set].emplace_back(values[2 + set].x, 1 - values[2 + set].y);
        return found->second;
    };

    std::vector<std::uint32_t> polygon;
    std::vector<Vec3> outline;
    Corner corner;
    for (const std::int32_t stored : read_array<std::int32_t>(geometry["PolygonVertexIndex"])) {
        corner.point = stored < 0 ? ~stored : stored;  // A polygon's last corner is stored inverted.
        if (corner.point >= mesh.positions.size())
            fail("mesh \"{}\": point {} is out of range; export the file again", mesh.name, corner.point);
        polygon.push_back(vertex_of(corner));
        outline.emplace_back(mesh.positions[corner.point]);
        ++corner.index;
        if (stored >= 0) continue;
        const float slot = slots.at(corner).x;
        for (const auto& [a, b, c] : triangulate(outline)) {
            mesh.corners.insert(mesh.corners.end(), {polygon[a], polygon[mirrored ? c : b], polygon[mirrored ? b : c]});
            mesh.triangle_materials.push_back(slot >= 0 && slot < static_cast<float>(materials.size())
                                                  ? materials[static_cast<std::size_t>(slot)]
                                                  : -1);
        }
        polygon.clear();
        outline.clear();
        ++corner.polygon;
    }
    spread(mesh.positions, point_of_vertex);
    spread(mesh.influences, point_of_vertex);
    for (MorphTarget& morph : mesh.morphs) spread(morph.offsets, point_of_vertex);
}

/// Each polygon as a fan over the control points, which is enough for the body's shape.
void read_fans(const Record& geometry, Mesh& mesh) {
    std::vector<std::uint32_t> polygon;
    for (const std::int32_t stored : read_array<std::int32_t>(geometry["PolygonVertexIndex"])) {
        const auto point = static_cast<std::uint32_t>(stored < 0 ? ~stored : stored);
        if (point < mesh.positions.size()) polygon.push_back(point);
        if (stored >= 0) continue;
        for (std::size_t i = 2; i < polygon.size(); ++i)
            mesh.corners.insert(mesh.corners.end(), {polygon[0], polygon[i - 1], polygon[i]});
        polygon.clear();
    }
}

void warn_of_the_rest(const Document& document, Notes& notes) {
    std::set<std::string> lost;
    for (const Object& object : document.scene.objects) {
        const std::string& type = object.subtype();
        if (object.kind() == "NodeAttribute" && (type == "Camera" || type == "Light"))
            lost.insert(lower_case(type) + "s");
        if (object.kind() == "Geometry" && type != "Mesh" && type != "Shape") lost.insert(type + " geometry");
        if (object.kind() == "Constraint") lost.insert("constraints");
        if (object.kind() != "Model") continue;
        for (const Record& value : (*object.record)["Properties70"].children) {
            if (value.text(3).find('U') != std::string::npos) lost.insert("custom properties");
        }
    }
    if (!lost.empty()) notes.warn("not carried to another format: {}", quoted_list({lost.begin(), lost.end()}));
}

}  // namespace

Model read_model(const Document& document, ModelParts parts, Notes& notes) {
    const bool everything = parts == ModelParts::everything;
    std::map<const Object*, int> joint_of;
    for (const Node& node : document.tree.nodes) joint_of[&document.model(node)] = node.joint;
    std::map<const Object*, int> material_of;
    Model model;
    const std::vector<bool> rigid = holds_rigid_part(document.skeleton);
    Notes ignored;  // Nothing is lost when only the skins are read.
    for (const Node& node : document.tree.nodes) {
        const Object& source = document.model(node);
        const std::vector<const Object*> geometries = linked(source.children, "Geometry", "Mesh");
        if (geometries.empty()) continue;
        const bool is_loose = !rigid[node.joint] && linked(geometries[0]->children, "Deformer", "Skin").empty();
        if (!everything && is_loose != (parts == ModelParts::loose)) continue;
        Mesh& mesh = model.meshes.emplace_back();
        mesh.name = source.name;
        mesh.joint = node.joint;
        const Affine to_node = geometry_to_node(source, document.tree.axes.unit_m);
        const auto points = read_array<double>((*geometries[0]->record)["Vertices"]);
        for (std::size_t i = 0; i + 2 < points.size(); i += 3)
            mesh.positions.emplace_back(to_node * Vec3(points[i], points[i + 1], points[i + 2]));
        read_skin(document, *geometries[0], joint_of, mesh, everything ? notes : ignored);
        if (!everything) {
            read_fans(*geometries[0]->record, mesh);
            continue;
        }

        std::vector<int> materials;
        for (const Object* material : linked(source.children, "Material")) {
            const auto [found, added] = material_of.try_emplace(material, static_cast<int>(model.materials.size()));
            if (added) model.materials.push_back(read_material(document, *material, model, notes));
            materials.push_back(found->second);
        }
        read_morphs(source, to_node, mesh, notes);
        read_surface(*geometries[0]->record, to_node, materials, mesh);
        if (mesh.corners.empty()) model.meshes.pop_back();
    }
    if (everything) warn_of_the_rest(document, notes);
    return model;
}

}  // namespace rigbake::fbx
