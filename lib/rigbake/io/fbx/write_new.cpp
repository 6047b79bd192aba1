// Builds an FBX document for a character that came from another format.

#include "rigbake/io/fbx/fbx.hpp"
#include "rigbake/io/fbx/write_mesh.hpp"

namespace rigbake::fbx {
namespace {

File empty_file(double unit_m, bool z_up) {
    File file;
    Record& header = file.root.add("FBXHeaderExtension");
    header.add("FBXHeaderVersion", {1003});
    header.add("FBXVersion", {file.version});
    header.add("EncryptionType", {0});
    Record& stamp = header.add("CreationTimeStamp");  // Fixed, so that the same input gives the same bytes.
    for (const auto& [name, value] : {std::pair{"Version", 1000},
                                      {"Year", 1970},
                                      {"Month", 1},
                                      {"Day", 1},
                                      {"Hour", 10},
                                      {"Minute", 0},
                                      {"Second", 0},
                                      {"Millisecond", 0}}) {
        stamp.add(name, {value});
    }
    header.add("Creator", {"rigbake"});

    Record& settings = file.root.add("GlobalSettings");
    settings.add("Version", {1000});
    for (const auto& [name, value] : {std::pair{"UpAxis", z_up ? 2 : 1},
                                      {"UpAxisSign", 1},
                                      {"FrontAxis", z_up ? 1 : 2},
                                      {"FrontAxisSign", z_up ? -1 : 1},
                                      {"CoordAxis", 0},
                                      {"CoordAxisSign", 1},
                                      {"OriginalUpAxis", z_up ? 2 : 1},
                                      {"OriginalUpAxisSign", 1}}) {
        set_property(settings, name, "int", "Integer", "", {value});
    }
    for (const char* name : {"UnitScaleFactor", "OriginalUnitScaleFactor"})
        set_property(settings, name, "double", "Number", "", {unit_m * 100});
    declare_rate(settings, 30);

    Record& documents = file.root.add("Documents");
    documents.add("Count", {1});
    Record& document = documents.add("Document", {std::int64_t{1000}, "Scene", "Scene"});
    set_property(document, "SourceObject", "object", "", "", {});
    document.add("RootNode", {std::int64_t{0}});
    file.root.add("References");
    Record& definitions = file.root.add("Definitions");
    definitions.add("Version", {100});
    definitions.add("Count", {0});
    for (const char* section : {"Objects", "Connections", "Takes"}) file.root.add(section);
    return file;
}

/// A node for each joint. An importer makes one skeleton only of an unbroken chain, so nodes between bones are bones.
void add_nodes(Builder& builder, Tree& tree, const Skeleton& skeleton, const Model& model) {
    std::vector<bool> has_mesh(skeleton.joints.size());
    for (const Mesh& mesh : model.meshes) has_mesh[mesh.joint] = true;
    std::vector<bool> is_bone(skeleton.joints.size());
    for (int j = 0; j < skeleton.size(); ++j) {
        tree.nodes.push_back({0, skeleton[j].parent, {}, Inherit::normal, j, false});
        is_bone[j] = skeleton[j].is_bone;
        int above = skeleton[j].parent;
        while (is_bone[j] && above != kNoJoint && !is_bone[above]) above = skeleton[above].parent;
        if (!is_bone[j] || above == kNoJoint) continue;
        for (const int between : joints_between(skeleton, above, j)) is_bone[between] = true;
    }
    for_each_node_poses(tree, skeleton, make_clip("", 0, 1, skeleton.size()), [&](int j, const NodePoses& poses) {
        Node& node = tree.nodes[j];
        const std::string name = skeleton[j].name.empty() ? fmt::format("node_{}", j) : skeleton[j].name;
        const char* type = has_mesh[j] ? "Mesh" : (is_bone[j] ? "LimbNode" : "Null");
        Record& record = builder.add("Model", name, "Model", type);
        node.id = builder.last_id();
        record.add("Version", {232});
        set_property(record, "InheritType", "enum", "", "", {static_cast<std::int32_t>(Inherit::normal)});
        set_property(record, "DefaultAttributeIndex", "int", "Integer", "", {0});
        place_node(record, node.settings, poses[0], tree.axes.unit_m);
        record.add("Shading", {flag_value('T')});
        record.add("Culling", {"CullingOff"});
        builder.connect(node.id, node.parent < 0 ? 0 : tree.nodes[node.parent].id);
        if (has_mesh[j]) return;
        builder.add("NodeAttribute", name, "NodeAttribute", type).add("TypeFlags", {is_bone[j] ? "Skeleton" : "Null"});
        builder.connect(builder.last_id(), node.id);
    });
}

}  // namespace

std::string write_new(const Skeleton& skeleton, const Model& model, const std::vector<Clip>& clips,
                      const WriteOptions& options, const Document* source) {
    const Axes inherited = source != nullptr ? source->tree.axes : Axes();
    const Vec3 up = options.fbx_up.value_or(glm::conjugate(inherited.rotation) * kUp * inherited.handedness);
    const bool z_up = up.z > 0.5;
    Tree tree;
    tree.axes.unit_m = options.fbx_unit_m.value_or(inherited.unit_m);
    if (z_up) tree.axes.rotation = shortest_arc(kForward, kUp);
    File file = empty_file(tree.axes.unit_m, z_up);
    Builder builder(file);
    Skeleton named = skeleton;
    for (std::size_t n = 0; source != nullptr && n < source->tree.nodes.size(); ++n) {
        const Node& node = source->tree.nodes[n];
        named.joints[node.joint].name = stored_name(*source->model(node).record, skeleton[node.joint].name);
    }
    add_nodes(builder, tree, named, model);
    add_model(builder, tree, skeleton, model);
    write_takes(file, tree, skeleton, clips, options);
    return write_binary(std::move(file));
}

}  // namespace rigbake::fbx
