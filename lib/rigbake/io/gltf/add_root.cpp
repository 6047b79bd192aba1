// Puts a new joint above another, in the node tree and in every skin that it moves.

#include "rigbake/base/bytes.hpp"
#include "rigbake/io/gltf/accessor.hpp"
#include "rigbake/io/gltf/gltf.hpp"

namespace rigbake::gltf {
namespace {

/// The new joint has no weights, but importers take its rest pose from its inverse bind matrix.
void add_to_skin(Document& document, Json& skin, int node, const Affine& world, const std::vector<Affine>& rest) {
    const Affine first = rest[document.joint_of_node[skin["joints"][0].get<std::size_t>()]];
    const std::size_t count = skin["joints"].size();
    skin["joints"].push_back(node);
    if (!skin.contains("inverseBindMatrices")) return;
    std::vector<float> m = AccessorReader(document).floats(skin["inverseBindMatrices"], 16);
    if (m.size() < 16 * count) fail("a skin has fewer inverse bind matrices than joints; export the file again");
    m.resize(16 * count);
    const Affine bind = inverse(world) * first *
                        Affine{Mat3(m[0], m[1], m[2], m[4], m[5], m[6], m[8], m[9], m[10]), Vec3(m[12], m[13], m[14])};
    for (int column = 0; column < 4; ++column) {
        const Vec3f v = column < 3 ? bind.basis[column] : bind.position;
        m.insert(m.end(), {v.x, v.y, v.z, column < 3 ? 0.0F : 1.0F});
    }
    Json& root = document.json;
    const std::size_t size = document.buffers.emplace_back(bytes_of(m)).size();
    root["buffers"].push_back({{"byteLength", size}});
    root["bufferViews"].push_back({{"buffer", document.buffers.size() - 1}, {"byteLength", size}});
    root["accessors"].push_back({{"bufferView", root["bufferViews"].size() - 1},
                                 {"componentType", kFloat},
                                 {"count", count + 1},
                                 {"type", "MAT4"}});
    skin["inverseBindMatrices"] = root["accessors"].size() - 1;
}

}  // namespace

std::shared_ptr<const Document> with_joint_above(const Document& source, int joint, const std::string& name) {
    auto document = std::make_shared<Document>(source);
    at_place("adding a root joint", [&] {
        Json& root = document->json;
        const int child = source.node_of_joint[joint];
        const int parent = source.skeleton[joint].parent;
        const auto node = static_cast<int>(root["nodes"].size());
        const auto replace_child = [&](Json& owner, const char* key) {
            if (owner.contains(key)) std::replace(owner[key].begin(), owner[key].end(), Json(child), Json(node));
        };
        if (parent != kNoJoint) replace_child(root["nodes"][source.node_of_joint[parent]], "children");
        for (std::size_t i = 0; i < member(root, "scenes").size(); ++i) replace_child(root["scenes"][i], "nodes");
        root["nodes"].push_back({{"name", name}, {"children", Json::array({child})}});
        const std::vector<Affine> rest = rest_world(source.skeleton);
        for (std::size_t i = 0; i < member(root, "skins").size(); ++i) {
            const Json& joints = member(source.json["skins"][i], "joints");
            if (std::find(joints.begin(), joints.end(), Json(child)) == joints.end()) continue;
            Json skin = root["skins"][i];
            add_to_skin(*document, skin, node, parent == kNoJoint ? Affine() : rest[parent], rest);
            if (member(skin, "skeleton") == child) skin["skeleton"] = node;
            root["skins"][i] = std::move(skin);
        }
        insert_joint_above(document->skeleton, joint, name);
        document->node_of_joint.insert(document->node_of_joint.begin() + joint, node);
        document->joint_of_node.resize(node + 1);
        for (int j = 0; j < document->skeleton.size(); ++j) document->joint_of_node[document->node_of_joint[j]] = j;
    });
    return document;
}

}  // namespace rigbake::gltf
