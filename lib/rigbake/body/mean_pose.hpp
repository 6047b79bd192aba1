#pragma once

#include "rigbake/anim/clip.hpp"

namespace rigbake {

/// World transforms for the average of a clip's poses, without its travel and turning. It stands in for the reference
/// pose of a file whose own is no body, such as a BVH with every bone along +X.
[[nodiscard]] std::vector<Affine> mean_pose(const Skeleton& skeleton, const Clip& clip);

}  // namespace rigbake
