// Writes an FBX document back with new animation.

#include "rigbake/base/text.hpp"
#include "rigbake/io/fbx/document.hpp"
#include "rigbake/io/fbx/fbx.hpp"

namespace rigbake::fbx {
namespace {

/// The name of a record, this one or one below it, that holds a NaN or an infinity; or null.
const std::string* find_non_finite_record(const Record& record) {
    const auto is_finite = [](double number) { return std::isfinite(number); };
    const char type = record.value(0).type;
    if (((type == 'd' || type == 'f') && !std::ranges::all_of(read_array<double>(record), is_finite)) ||
        !std::ranges::all_of(record.values, is_finite, &Value::real))
        return record.name == "P" ? &record.text() : &record.name;
    for (const Record& child : record.children) {
        if (const std::string* name = find_non_finite_record(child)) return name;
    }
    return nullptr;
}

/// The meshes, skins and materials are copied without being read as a model, so their numbers are looked at here.
void require_finite_objects(const Scene& scene) {
    for (const Object& object : scene.objects) {
        const std::string& kind = object.kind();
        if (kind != "Geometry" && kind != "Deformer" && kind != "Pose" && kind != "Material") continue;
        if (const std::string* name = find_non_finite_record(*object.record)) {
            fail("{} \"{}\", {}: a number is NaN or infinite; mend it, or set output.meshes to false", kind,
                 object.name, valid_utf8(*name));
        }
    }
}

/// Hangs each node whose joint has lost its parent from the scene.
void detach_nodes(const Skeleton& skeleton, Tree& tree, File& file) {
    for (Node& node : tree.nodes) {
        if (node.parent < 0 || skeleton[node.joint].parent != kNoJoint) continue;
        const std::int64_t parent = tree.nodes[std::exchange(node.parent, -1)].id;
        for (Record& connection : file.root.child("Connections").children) {
            if (connection.values.size() == 3 && connection.value(1).integer == node.id &&
                connection.value(2).integer == parent)
                connection.values[2] = std::int64_t{0};
        }
    }
}

/// Carries joints' new names, parents and rest poses into their Model records.
void apply_edits(const Document& document, const Skeleton& skeleton, Tree& tree, File& file) {
    detach_nodes(skeleton, tree, file);
    std::vector<Record>& objects = file.root.child("Objects").children;
    const Clip rest = make_clip("", 0, 1, skeleton.size());
    for_each_node_poses(tree, skeleton, rest, [&](int n, const NodePoses& poses) {
        Node& node = tree.nodes[n];
        Record& model = objects[&document.model(node) - document.scene.objects.data()];
        const Joint& now = skeleton[node.joint];
        const Joint& before = document.skeleton[node.joint];
        if (now.name != before.name) model.values.at(1) = object_name(now.name, "Model");
        // A node that does not inherit its parent's scale has to follow a change to it by itself.
        const Vec3& scale = node.settings.values[kScaling];
        if (now.rest != before.rest || now.parent != before.parent ||
            glm::distance(poses[0].scale, scale) > 1e-4 * glm::length(scale))
            place_node(model, node.settings, poses[0], tree.axes.unit_m);
    });
}

}  // namespace

bool has_axes(const Document& document, const WriteOptions& options) {
    const Axes& axes = document.tree.axes;
    const bool same_unit = !options.fbx_unit_m || std::abs(*options.fbx_unit_m / axes.unit_m - 1) < 1e-6;
    return same_unit &&
           (!options.fbx_up || glm::distance(axes.rotation * *options.fbx_up * axes.handedness, kUp) < 1e-6);
}

std::string write(const Document& document, const Skeleton& skeleton, const std::vector<Clip>& clips,
                  const WriteOptions& options, Notes& notes) {
    require_finite_objects(document.scene);
    File file = document.file;
    Tree tree = document.tree;
    apply_edits(document, skeleton, tree, file);
    const std::vector<std::string> unlimited = write_takes(file, tree, skeleton, clips, options);
    if (!unlimited.empty())
        notes.warn(
            "{}: the limits that the baked motion passes are switched off, since an importer would hold it to them",
            quoted_list(unlimited, 4));
    return write_binary(std::move(file));
}

}  // namespace rigbake::fbx
