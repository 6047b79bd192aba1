#pragma once

#include "rigbake/anim/skeleton.hpp"

namespace rigbake {

/// For each joint: whether a mesh there that has no skin may be a part of the body. It is if it hangs from a bone, or
/// from any node in a file that marks no bones.
[[nodiscard]] inline std::vector<bool> holds_rigid_part(const Skeleton& skeleton) {
    const bool any =
        std::any_of(skeleton.joints.begin(), skeleton.joints.end(), [](const Joint& j) { return j.is_bone; });
    std::vector<bool> holds;
    for (const Joint& joint : skeleton.joints)
        holds.push_back(joint.is_bone || (joint.parent != kNoJoint && (!any || holds[joint.parent])));
    return holds;
}

}  // namespace rigbake
