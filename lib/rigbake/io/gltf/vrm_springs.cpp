#include "rigbake/io/gltf/vrm_springs.hpp"

#include "rigbake/io/gltf/document.hpp"

namespace rigbake::gltf {
namespace {

double spring_number(const Json& object, std::string_view key, double fallback) {
    const Json& value = member(object, key);
    return value.is_null() ? fallback : value.get<double>();
}

/// VRM 1.0 writes a list, and 0.x an object.
Vec3 spring_vector(const Json& object, std::string_view key, const Vec3& fallback) {
    const Json& value = member(object, key);
    if (value.is_null()) return fallback;
    if (value.is_object())
        return {spring_number(value, "x", 0), spring_number(value, "y", 0), spring_number(value, "z", 0)};
    return {value.at(0).get<double>(), value.at(1).get<double>(), value.at(2).get<double>()};
}

int spring_joint(const Document& document, const Json& node) {
    return document.joint_of_node[checked_index(document.json, "nodes", node)];
}

/// VRM 0.x writes -1 for no node.
bool is_no_node(const Json& node) {
    return node.is_null() || node == -1;
}

/// What the bones of one spring share. `groups` has each collider group's colliders.
SpringBone shared_settings(const Document& document, const Json& spring, const std::vector<std::vector<int>>& groups) {
    SpringBone bone;
    if (!is_no_node(member(spring, "center"))) bone.centre = spring_joint(document, member(spring, "center"));
    for (const Json& index : member(spring, "colliderGroups")) {
        const std::vector<int>& group = groups[index_below(groups.size(), "colliderGroups", index)];
        bone.colliders.insert(bone.colliders.end(), group.begin(), group.end());
    }
    return bone;
}

void read_physics(const Json& settings, const char* stiffness_key, double usual_drag, SpringBone& bone) {
    bone.stiffness = std::max(spring_number(settings, stiffness_key, 1), 0.0);
    bone.drag = std::clamp(spring_number(settings, "dragForce", usual_drag), 0.0, 1.0);
    bone.radius = spring_number(settings, "hitRadius", 0);
    bone.gravity =
        unit_or(spring_vector(settings, "gravityDir", -kUp), Vec3(0)) * spring_number(settings, "gravityPower", 0);
}

SpringCollider read_collider(const Document& document, const Json& entry) {
    const Json& extended = member(member(member(entry, "extensions"), "VRMC_springBone_extended_collider"), "shape");
    const Json& shapes = extended.is_null() ? entry.at("shape") : extended;
    const bool is_plane = shapes.contains("plane");
    const bool is_capsule = shapes.contains("capsule");
    const Json& shape = shapes.at(is_plane ? "plane" : (is_capsule ? "capsule" : "sphere"));
    const Vec3 start = spring_vector(shape, "offset", Vec3(0));
    const Vec3 end = is_capsule ? spring_vector(shape, "tail", Vec3(0)) : start;
    return {spring_joint(document, entry.at("node")),
            start,
            is_plane ? unit_or(spring_vector(shape, "normal", kForward), kForward) : end,
            spring_number(shape, "radius", 0),
            is_plane,
            member(shape, "inside") == true};
}

SpringRig read_version_1(const Document& document, const Json& extension) {
    constexpr double kUsualDrag = 0.5;
    const Skeleton& skeleton = document.skeleton;
    const std::vector<Affine> rest = rest_world(skeleton);
    SpringRig rig;
    for (const Json& entry : member(extension, "colliders")) rig.colliders.push_back(read_collider(document, entry));
    std::vector<std::vector<int>> groups;
    for (const Json& group : member(extension, "colliderGroups")) {
        groups.emplace_back();
        for (const Json& index : member(group, "colliders"))
            groups.back().push_back(static_cast<int>(index_below(rig.colliders.size(), "colliders", index)));
    }
    for (const Json& spring : member(extension, "springs")) {
        SpringBone bone = shared_settings(document, spring, groups);
        const Json& joints = member(spring, "joints");
        for (std::size_t i = 0; i + 1 < joints.size(); ++i) {
            bone.joint = spring_joint(document, joints.at(i).at("node"));
            const int next = spring_joint(document, joints.at(i + 1).at("node"));
            if (!is_ancestor(skeleton, bone.joint, next)) {
                fail(R"(a spring lists "{}" after "{}", which it does not hang from; export the file again)",
                     skeleton[next].name, skeleton[bone.joint].name);
            }
            bone.tail = inverse(rest[bone.joint]) * rest[next].position;
            read_physics(joints.at(i), "stiffness", kUsualDrag, bone);
            rig.bones.push_back(bone);
        }
    }
    return rig;
}

SpringRig read_version_0(const Document& document, const Json& animation) {
    constexpr double kUsualDrag = 0.4;
    constexpr double kLastBoneM = 0.07;
    const Skeleton& skeleton = document.skeleton;
    SpringRig rig;
    std::vector<std::vector<int>> groups;
    for (const Json& group : member(animation, "colliderGroups")) {
        groups.emplace_back();
        if (is_no_node(member(group, "node"))) continue;
        for (const Json& sphere : member(group, "colliders")) {
            // The offset is in Unity's axes.
            const Vec3 centre = spring_vector(sphere, "offset", Vec3(0)) * Vec3(1, 1, -1);
            groups.back().push_back(static_cast<int>(rig.colliders.size()));
            rig.colliders.push_back(
                {spring_joint(document, group.at("node")), centre, centre, spring_number(sphere, "radius", 0)});
        }
    }
    std::vector<bool> is_taken(skeleton.joints.size());
    for (const Json& group : member(animation, "boneGroups")) {
        SpringBone bone = shared_settings(document, group, groups);
        read_physics(group, "stiffiness", kUsualDrag, bone);
        std::vector<bool> swings(skeleton.joints.size());
        for (const Json& node : member(group, "bones")) {
            if (!is_no_node(node)) swings[spring_joint(document, node)] = true;
        }
        for (int j = 0; j < skeleton.size(); ++j) {
            swings[j] = swings[j] || (skeleton[j].parent != kNoJoint && swings[skeleton[j].parent]);
            if (!swings[j] || is_taken[j]) continue;
            is_taken[j] = true;
            const Json& children = member(document.json["nodes"][document.node_of_joint[j]], "children");
            bone.joint = j;
            bone.tail = children.empty() ? unit_or(skeleton[j].rest.translation, Vec3(0)) * kLastBoneM
                                         : skeleton[spring_joint(document, children.at(0))].rest.translation;
            rig.bones.push_back(bone);
        }
    }
    return rig;
}

}  // namespace

SpringRig read_vrm_springs(const Document& document) {
    const Json& extensions = member(document.json, "extensions");
    if (const Json& springs = member(extensions, "VRMC_springBone"); !springs.is_null())
        return at_place("/extensions/VRMC_springBone", [&] { return read_version_1(document, springs); });
    return at_place("/extensions/VRM/secondaryAnimation",
                    [&] { return read_version_0(document, member(member(extensions, "VRM"), "secondaryAnimation")); });
}

}  // namespace rigbake::gltf
