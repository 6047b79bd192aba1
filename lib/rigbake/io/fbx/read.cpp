// The node tree and clips of an FBX file.

#include "rigbake/base/text.hpp"
#include "rigbake/io/fbx/document.hpp"
#include "rigbake/io/fbx/fbx.hpp"
#include "rigbake/io/fbx/upgrade.hpp"

namespace rigbake::fbx {
namespace {

bool is_binary(std::string_view bytes) {
    return bytes.starts_with("Kaydara FBX Binary");
}

/// Names are bytes in the exporter's own code page, so text is decoded only where a byte order mark asks for it.
File parse_file(std::string_view bytes) {
    if (is_binary(bytes)) return parse_binary(bytes, CurveArrays::lent);
    const bool plain = bytes.size() > 1 && bytes[0] > 0 && bytes[0] < 0x7F && bytes[1] != 0;
    return plain ? parse_ascii(bytes) : parse_ascii(decode_text_file(std::string(bytes)));
}

Axes read_axes(const Scene& scene, Notes& notes) {
    Axes axes;
    const double centimetres = number_property(scene.settings, "UnitScaleFactor", 1);
    if (!(centimetres > 1e-9 && centimetres < 1e9))
        fail("GlobalSettings: the unit is {} cm; export the file again", centimetres);
    axes.unit_m = centimetres / 100;
    Mat3 to_standard(0);
    int row = 0;
    for (const std::string name : {"CoordAxis", "UpAxis", "FrontAxis"}) {
        const double axis = number_property(scene.settings, name, row);
        if (axis >= 0 && axis <= 2)
            to_standard[static_cast<int>(axis)][row] = number_property(scene.settings, name + "Sign", 1) < 0 ? -1 : 1;
        ++row;
    }
    if (glm::determinant(to_standard) == 0) {
        notes.warn("GlobalSettings names no valid axes; +Y is taken as up");
        return axes;
    }
    axes.handedness = glm::determinant(to_standard);
    axes.rotation = orientation(to_standard);
    return axes;
}

std::vector<Node> read_nodes(const Scene& scene) {
    std::vector<const Object*> models;
    std::unordered_map<const Object*, int> index_of;
    for (const Object& object : scene.objects) {
        if (object.kind() != "Model" || scene.by_id.at(object.id) != &object) continue;
        index_of[&object] = static_cast<int>(models.size());
        models.push_back(&object);
    }
    require_node_count(models.size());
    std::vector<int> parents(models.size(), kNoJoint);
    for (std::size_t i = 0; i < models.size(); ++i) {
        for (const Link& link : models[i]->parents) {
            if (parents[i] == kNoJoint && link.property.empty() && index_of.contains(link.object))
                parents[i] = index_of[link.object];
        }
    }
    std::vector<Node> nodes;
    std::vector<int> node_of(models.size(), kNoJoint);
    for (const int i : parents_first(parents)) {
        node_of[i] = static_cast<int>(nodes.size());
        Node& node = nodes.emplace_back();
        node.id = models[i]->id;
        node.parent = parents[i] == kNoJoint ? -1 : node_of[parents[i]];
        node.settings = read_node_settings(*models[i]);
        const std::int64_t inherit = property(*models[i], "InheritType").value(4).integer;
        node.inherit = inherit == 0 ? Inherit::by_axis : (inherit == 2 ? Inherit::ignore : Inherit::normal);
    }
    for (std::size_t i = 0; i < models.size(); ++i) {
        if (node_of[i] == kNoJoint)
            fail("node \"{}\" is in or under a cycle of parents; export the file again", models[i]->name);
    }
    return nodes;
}

/// A joint for each node, posed in FBX's own terms.
Skeleton node_skeleton(const Document& document) {
    Skeleton nodes;
    for (const Node& node : document.tree.nodes) {
        const Object& model = document.model(node);
        const std::string& type = model.subtype();
        const bool is_bone = type == "LimbNode" || type == "Limb" || type == "Root" ||
                             !linked(model.parents, "Deformer", "Cluster").empty();
        const bool has_mesh = !linked(model.children, "Geometry", "Mesh").empty();
        nodes.joints.push_back(
            {model.name, node.parent, evaluate(node.settings, document.tree.axes.unit_m), is_bone, has_mesh});
    }
    return nodes;
}

/// Gives each node its joint, with a helper before those that need one, and converts the rest pose.
Skeleton joint_skeleton(Tree& tree, const Skeleton& nodes, Clip rest, Notes& notes) {
    Skeleton joints;
    std::vector<std::string> helped;
    for (int n = 0; n < nodes.size(); ++n) {
        Node& node = tree.nodes[n];
        Joint joint = nodes[n];
        joint.parent = node.parent < 0 ? kNoJoint : tree.nodes[node.parent].joint;
        if (node.has_helper) {
            joints.joints.push_back({joint.name + "_unscale", joint.parent, {}, false, false});
            joint.parent = joints.size() - 1;
            helped.push_back(joint.name);
        }
        node.joint = joints.size();
        joints.joints.push_back(std::move(joint));
    }
    rest = to_joint_clip(tree, nodes, std::move(rest));
    for (int j = 0; j < joints.size(); ++j) joints.joints[j].rest = local_at(joints, rest, j, 0);
    if (!helped.empty()) {
        notes.note("{} do not inherit an uneven scale in the usual way; in glTF each gets a parent named *_unscale",
                   quoted_list(helped, 4));
    }
    return joints;
}

/// One frame with every channel set.
Clip rest_clip(const Skeleton& nodes) {
    Clip clip = make_clip("", 0, 1, nodes.size());
    for (int n = 0; n < nodes.size(); ++n) {
        const Transform& rest = nodes[n].rest;
        clip.tracks[n] = {{{Vec3f(rest.translation)}}, {{Quatf(rest.rotation)}}, {{Vec3f(rest.scale)}}};
    }
    return clip;
}

/// Converting scale inheritance fills channels that the take does not touch.
void drop_unmoved_scales(const Skeleton& skeleton, const std::vector<bool>& keyed, Clip& clip) {
    for (int j = 0; j < skeleton.size(); ++j) {
        std::vector<Vec3f>& scales = clip.tracks[j].scale.values;
        const auto at_rest = [&](const Vec3f& s) {
            return glm::distance(Vec3(s), skeleton[j].rest.scale) <= 1e-6 * glm::length(s);
        };
        if (!keyed[j] && std::all_of(scales.begin(), scales.end(), at_rest)) scales.clear();
    }
}

/// Features that move a node in the authoring program, and that rigbake does not evaluate.
void warn_of_unevaluated(const Document& document, Notes& notes) {
    std::map<std::string, std::vector<std::string>> nodes_by_feature;
    for (const Node& node : document.tree.nodes) {
        const Object& model = document.model(node);
        for (const Link& link : model.parents) {
            const bool drives = link.object->kind() == "Constraint" && link.property.starts_with("Constrained Object");
            if (drives && number_property(*link.object, "Active", 1) != 0)
                nodes_by_feature["constraints"].push_back(model.name);
        }
        for (const Link& link : model.children) {
            if (link.property == "LookAtProperty") nodes_by_feature["look-at targets"].push_back(model.name);
        }
        if (number_property(model, "QuaternionInterpolate", 0) != 0)
            nodes_by_feature["quaternion interpolation between keys"].push_back(model.name);
    }
    for (const auto& [feature, names] : nodes_by_feature) {
        notes.warn("{}: rigbake does not evaluate {}; if they shape the motion, bake it to keys when exporting",
                   quoted_list(names, 4), feature);
    }
}

/// A write replaces every curve, so once they are sampled their keys can go, and the bytes that they point into.
void drop_keys(File& file) {
    for (Record& section : file.root.children) {
        for (Record& object : section.children) {
            if (section.name == "Objects" && object.name == "AnimationCurve") object.children.clear();
        }
    }
}

}  // namespace

void read(std::string bytes, const ReadOptions& options, Asset& asset, Notes& notes) {
    auto document = std::make_shared<Document>();
    document->file = parse_file(bytes);
    if (!is_binary(bytes)) std::string().swap(bytes);
    upgrade_version6(document->file);
    lift_inline_shapes(document->file);
    document->scene = index_scene(document->file);
    document->side_files = {asset.path.parent_path(), options.allow_outside_files};
    Tree& tree = document->tree;
    tree = {read_nodes(document->scene), read_axes(document->scene, notes)};

    const Skeleton nodes = node_skeleton(*document);
    const Clip rest = rest_clip(nodes);
    asset.clips = read_takes(*document, options, notes);
    drop_keys(document->file);
    std::string().swap(bytes);
    mark_helpers(tree, nodes, rest);
    for (const Clip& clip : asset.clips) mark_helpers(tree, nodes, clip);
    asset.skeleton = document->skeleton = joint_skeleton(tree, nodes, rest, notes);
    for (Clip& clip : asset.clips) {
        std::vector<bool> keyed(asset.skeleton.joints.size());
        for (int n = 0; n < nodes.size(); ++n) keyed[tree.nodes[n].joint] = !clip.tracks[n].scale.values.empty();
        clip = to_joint_clip(tree, nodes, std::move(clip));
        drop_unmoved_scales(asset.skeleton, keyed, clip);
    }
    if (!asset.clips.empty()) warn_of_unevaluated(*document, notes);
    asset.fbx = std::move(document);
}

}  // namespace rigbake::fbx
