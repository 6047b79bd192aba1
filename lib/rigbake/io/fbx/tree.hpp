#pragma once

#include <functional>

#include "rigbake/anim/clip.hpp"
#include "rigbake/io/fbx/transform.hpp"

namespace rigbake::fbx {

/// How a node takes its parent's scale, in FBX's numbering.
enum class Inherit {
    by_axis = 0,  ///< RrSs: the parent's scale applies along the node's own axes.
    normal = 1,   ///< RSrs: plain matrix multiplication.
    ignore = 2,   ///< Rrs: Maya's segment scale compensate.
};

struct Node {
    std::int64_t id = 0;
    int parent = -1;  ///< Index into `Tree::nodes`.
    NodeSettings settings;
    Inherit inherit = Inherit::normal;
    int joint = kNoJoint;
    /// Undoing the parent's uneven scale would shear this node, which a joint cannot hold. So the joint before
    /// `joint` is a helper that does nothing else.
    bool has_helper = false;
};

/// From the file's unit and axes to metres with +Y up.
struct Axes {
    double unit_m = 0.01;
    Quat rotation = kNoRotation;
    double handedness = 1;  ///< -1 for a left-handed file, whose top-level joints get a negative scale.
};

/// How FBX nodes, with their own ways of inheriting scale, correspond to the joints of a Skeleton.
struct Tree {
    std::vector<Node> nodes;  ///< Parents first.
    Axes axes;
};

/// A node's poses over a clip, in FBX's terms but in metres: one if it holds still, else one a frame.
using NodePoses = std::vector<Transform>;

/// Sets `has_helper` on the nodes that need one to play `clip`, which has a track for each node.
void mark_helpers(Tree& tree, const Skeleton& nodes, const Clip& clip);

/// Turns a clip with a track for each node into one with a track for each joint.
[[nodiscard]] Clip to_joint_clip(const Tree& tree, const Skeleton& nodes, Clip clip);

/// The reverse: calls `emit` with the index and poses of each node in turn.
void for_each_node_poses(const Tree& tree, const Skeleton& joints, const Clip& clip,
                         const std::function<void(int, const NodePoses&)>& emit);

}  // namespace rigbake::fbx
