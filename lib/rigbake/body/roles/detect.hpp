#pragma once

#include "rigbake/anim/clip.hpp"
#include "rigbake/anim/model.hpp"
#include "rigbake/base/error.hpp"
#include "rigbake/body/rig.hpp"

namespace rigbake {

struct RigEvidence {
    const Skeleton& skeleton;
    const std::vector<Affine>& rest;  ///< World transforms in the reference pose.
    const std::vector<Clip>& clips;
    const Model& skins;
    const std::map<std::string, int>& vrm_bones;  ///< The file's own humanoid map, if it has one.
};

/// Finds the roles from a VRM map, or else from names, shape, skin and clips together. The roles in `given` stand as
/// they are, and those that depend on them follow. What is not found is left empty, and a close call is warned of.
[[nodiscard]] Rig detect_rig(const RigEvidence& evidence, const RoleMap& given, Notes& notes);

/// Only the limbs and the head, whichever way up the character is and whether or not it stands on two legs.
[[nodiscard]] Rig find_limbs(const RigEvidence& evidence);

}  // namespace rigbake
