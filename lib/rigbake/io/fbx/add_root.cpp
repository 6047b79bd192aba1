// Puts a new bone above a node.

#include "rigbake/io/fbx/document.hpp"
#include "rigbake/io/fbx/fbx.hpp"
#include "rigbake/io/fbx/write_mesh.hpp"

namespace rigbake::fbx {
namespace {

/// A bind pose is valid only if it lists its nodes' ancestors. The new node is where its parent is: at `parent_world`,
/// unless the pose says otherwise.
void add_to_bind_poses(File& file, std::int64_t id, std::int64_t child, std::int64_t parent,
                       const Value& parent_world) {
    for (Record& pose : file.root.child("Objects").children) {
        if (pose.name != "Pose") continue;
        const auto entry = [&](std::int64_t node) {
            return std::find_if(pose.children.begin(), pose.children.end(), [&](const Record& record) {
                return record.name == "PoseNode" && record["Node"].value(0).integer == node;
            });
        };
        if (entry(child) == pose.children.end()) continue;
        const Value matrix = entry(parent) != pose.children.end() ? (*entry(parent))["Matrix"].value(0) : parent_world;
        Record& added = pose.add("PoseNode");
        added.add("Node", {id});
        added.add("Matrix", {matrix});
        const auto count = static_cast<std::int32_t>(pose["NbPoseNodes"].value(0).integer + 1);
        pose.child("NbPoseNodes").values = {count};
    }
}

}  // namespace

std::shared_ptr<const Document> with_joint_above(const Document& source, int joint, const std::string& name) {
    auto document = std::make_shared<Document>();
    document->file = source.file;
    document->side_files = source.side_files;
    std::vector<Node>& nodes = (document->tree = source.tree).nodes;
    const auto found = std::find_if(nodes.begin(), nodes.end(), [&](const Node& node) { return node.joint == joint; });
    if (found == nodes.end() || found->has_helper)
        fail("no root joint can be added under an uneven scale; add one before exporting");
    const auto index = static_cast<int>(found - nodes.begin());
    const Node child = *found;

    Builder builder(document->file);
    Record& model = builder.add("Model", name, "Model", "LimbNode");
    const std::int64_t id = builder.last_id();
    model.add("Version", {232});
    set_property(model, "InheritType", "enum", "", "", {static_cast<std::int32_t>(Inherit::normal)});
    set_property(model, "DefaultAttributeIndex", "int", "Integer", "", {0});
    Node added{id, child.parent, {}, Inherit::normal, joint, false};
    place_node(model, added.settings, {}, source.tree.axes.unit_m);
    model.add("Shading", {flag_value('T')});
    model.add("Culling", {"CullingOff"});
    builder.add("NodeAttribute", name, "NodeAttribute", "LimbNode").add("TypeFlags", {"Skeleton"});
    const std::int64_t parent = child.parent < 0 ? 0 : nodes[child.parent].id;
    for (Record& connection : document->file.root.child("Connections").children) {
        if (connection.values.size() == 3 && connection.value(1).integer == child.id &&
            connection.value(2).integer == parent)
            connection.values[1] = id;
    }
    builder.connect(builder.last_id(), id);
    builder.connect(child.id, id);
    const Axes& axes = source.tree.axes;
    const Affine from_y_up{glm::mat3_cast(glm::conjugate(axes.rotation)) * axes.handedness, Vec3(0)};
    const Affine world =
        child.parent < 0 ? Affine() : from_y_up * rest_world(source.skeleton)[nodes[child.parent].joint];
    add_to_bind_poses(document->file, id, child.id, parent, matrix_value(world, axes.unit_m));
    builder.count_definitions();
    document->scene = index_scene(document->file);

    for (Node& node : nodes) {
        node.parent += node.parent >= index ? 1 : 0;
        node.joint += node.joint >= joint ? 1 : 0;
    }
    nodes[index].parent = index;
    nodes.insert(nodes.begin() + index, added);
    insert_joint_above(document->skeleton = source.skeleton, joint, name);
    // The new node's own pose is nothing, as its record says. At the top it is what carries the change of axes.
    if (child.parent < 0) {
        Transform& rest = document->skeleton.joints[joint + 1].rest;
        const Quat to_file = glm::conjugate(axes.rotation);
        document->skeleton.joints[joint].rest = {Vec3(0), axes.rotation, Vec3(axes.handedness)};
        rest = {to_file * rest.translation * axes.handedness, to_file * rest.rotation, rest.scale * axes.handedness};
    }
    return document;
}

}  // namespace rigbake::fbx
