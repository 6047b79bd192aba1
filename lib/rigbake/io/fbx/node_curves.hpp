#pragma once

#include "rigbake/anim/reduce.hpp"
#include "rigbake/io/fbx/tree.hpp"

namespace rigbake::fbx {

/// A node's translation, Euler angles and scaling over a clip, in the file's own terms.
struct NodeCurves {
    std::array<std::vector<Channel<float>>, 3> components;  ///< X, Y and Z of each.
    std::array<bool, 3> needed{};                           ///< Otherwise the node's own value does.
    KeptFrames kept;
};

/// One for each node of the tree. With a tolerance, keys are dropped as straight lines between Euler angles allow.
[[nodiscard]] std::vector<NodeCurves> solve_node_curves(const Tree& tree, const Skeleton& skeleton, const Clip& clip,
                                                        std::optional<double> tolerance_m);

}  // namespace rigbake::fbx
