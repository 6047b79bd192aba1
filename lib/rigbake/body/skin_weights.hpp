#pragma once

#include "rigbake/anim/model.hpp"

namespace rigbake {

/// How much skin each joint moves, in vertices. A rigid mesh counts for the bone that it hangs from.
struct SkinWeights {
    std::vector<double> own;
    std::vector<double> below;  ///< Its own and that of all that hangs from it.
    bool any = false;           ///< There is skin for a body, so a joint with none is no part of it.
};

[[nodiscard]] SkinWeights weigh_joints(const Skeleton& skeleton, const Model& skin);

}  // namespace rigbake
