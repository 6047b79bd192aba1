#pragma once

#include "rigbake/anim/skeleton.hpp"

namespace rigbake {

/// The skeleton's bones, with how far each one's longest branch runs.
struct Tree {
    const Skeleton& skeleton;
    const std::vector<Affine>& rest;
    std::vector<std::vector<int>> children;  ///< Longest branch first.
    std::vector<double> below;               ///< Metres along the longest branch under a joint.

    [[nodiscard]] Vec3 at(int joint) const { return rest[joint].position; }
    [[nodiscard]] double distance(int a, int b) const { return glm::distance(at(a), at(b)); }
    [[nodiscard]] double branch(int joint) const { return below[joint] + distance(joint, skeleton[joint].parent); }
};

[[nodiscard]] Tree make_tree(const Skeleton& skeleton, const std::vector<Affine>& rest);

}  // namespace rigbake
