#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "rigbake/maths/maths.hpp"

namespace rigbake {

constexpr int kNoJoint = -1;

/// Any node of a file's tree: a bone, a group, a mesh, a camera.
struct Joint {
    std::string name;  ///< May be empty or repeated.
    int parent = kNoJoint;
    Transform rest;         ///< The node's own pose, in metres. Top-level joints carry the change to +Y up.
    bool is_bone = false;   ///< The file marks it as part of a skeleton or skin.
    bool has_mesh = false;  ///< A mesh is attached here.
};

/// Parents come before their children.
struct Skeleton {
    std::vector<Joint> joints;

    [[nodiscard]] int size() const { return static_cast<int>(joints.size()); }
    [[nodiscard]] const Joint& operator[](int joint) const { return joints[joint]; }
};

/// The first joint with this name, a bone if there is one, or kNoJoint.
[[nodiscard]] int find_joint(const Skeleton& skeleton, std::string_view name);

/// The joint's name, or "#12", its index, when the name would not find it.
[[nodiscard]] std::string joint_label(const Skeleton& skeleton, int joint);

/// Whether `joint` hangs from `ancestor` at any depth. A joint is not its own ancestor.
[[nodiscard]] bool is_ancestor(const Skeleton& skeleton, int ancestor, int joint);

/// The lowest joint that is, or is above, both; kNoJoint when they are in different trees.
[[nodiscard]] int common_ancestor(const Skeleton& skeleton, int a, int b);

/// The joints strictly between `ancestor` and `joint`, from the top down.
[[nodiscard]] std::vector<int> joints_between(const Skeleton& skeleton, int ancestor, int joint);

[[nodiscard]] std::vector<int> children_of(const Skeleton& skeleton, int joint);

/// Every joint's world transform in the node pose.
[[nodiscard]] std::vector<Affine> rest_world(const Skeleton& skeleton);

/// Node indices with parents first, depth first. Nodes caught in a cycle are left out.
[[nodiscard]] std::vector<int> parents_first(const std::vector<int>& parents);

/// Gives `joint` a new parent, a bone that changes nothing. The new one takes its index, and all after it move up.
void insert_joint_above(Skeleton& skeleton, int joint, const std::string& name);

}  // namespace rigbake
