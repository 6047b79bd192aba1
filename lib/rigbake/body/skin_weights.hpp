#pragma once

#include "rigbake/anim/model.hpp"

namespace rigbake {

/// For each joint, whether it is `top` or hangs from it.
[[nodiscard]] std::vector<char> branch_of(const Skeleton& skeleton, int top);

/// How much skin each joint moves, in vertices. A rigid mesh counts for the bone that it hangs from.
struct SkinWeights {
    std::vector<double> own;
    std::vector<double> below;  ///< Its own and that of all that hangs from it.
    bool any = false;           ///< There is skin for a body, so a joint with none is no part of it.
};

[[nodiscard]] SkinWeights weigh_joints(const Skeleton& skeleton, const Model& skin);

/// Where in `pose` the vertices are that mostly follow `top` or a joint under it, rigid meshes included.
[[nodiscard]] std::vector<Vec3> skin_under(const Skeleton& skeleton, const Model& skin, const std::vector<Affine>& pose,
                                           int top);

/// Whether there are any.
[[nodiscard]] bool has_skin_under(const Skeleton& skeleton, const Model& skin, int top);

}  // namespace rigbake
