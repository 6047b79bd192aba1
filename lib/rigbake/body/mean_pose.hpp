#pragma once

#include "rigbake/anim/clip.hpp"
#include "rigbake/body/rig.hpp"

namespace rigbake {

/// World transforms for the average of a clip's poses, without its travel and turning. It stands in for the reference
/// pose of a file whose own is no body, such as a BVH with every bone along +X.
[[nodiscard]] std::vector<Affine> mean_pose(const Skeleton& skeleton, const Clip& clip);

/// Whether the zero pose has its trunk folded over, and the clip always unfolds it by more than a back bends.
[[nodiscard]] bool is_folded_at_zero(const Skeleton& skeleton, const Clip& clip, const Rig& rig);

/// The mean of a stoop or a crawl is no reference for what is upright. This is a humanoid's pose with its trunk over
/// its legs.
[[nodiscard]] std::vector<Affine> stood_up(const Skeleton& skeleton, const Rig& rig, std::vector<Affine> pose);

/// Turns a joint of a pose of world transforms about itself, with all that hangs from it.
void turn_branch(const Skeleton& skeleton, int top, const Quat& turn, std::vector<Affine>& pose);

}  // namespace rigbake
