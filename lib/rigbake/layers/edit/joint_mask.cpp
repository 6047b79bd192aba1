#include "rigbake/layers/edit/joint_mask.hpp"

namespace rigbake {

std::vector<bool> joint_mask(const Character& character, const std::vector<JointRef>& tops) {
    const Skeleton& skeleton = character.skeleton;
    const Rig& rig = character.rig;
    const std::vector<Role> roles = roles_of(rig);
    std::vector<bool> mask(skeleton.joints.size(), false);
    for (const JointRef& top : tops) {
        const int named = resolve_joint(character, top);
        const auto role =
            std::find_if(roles.begin(), roles.end(), [&](const Role& known) { return known.name == top.name; });
        for (const int joint : role != roles.end() && role->is_list ? role->joints : std::vector{named}) {
            // A Biped's thighs hang from its first spine joint, which has to stay for them to.
            const bool carries_legs =
                top.name == "spine" && rig.has_legs() && is_ancestor(skeleton, joint, rig.sides[0].upper_leg);
            if (!carries_legs) mask[joint] = true;
        }
    }
    for (int j = 0; j < skeleton.size(); ++j) {
        if (skeleton[j].parent != kNoJoint && mask[skeleton[j].parent]) mask[j] = true;
    }
    return mask;
}

}  // namespace rigbake
