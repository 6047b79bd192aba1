#pragma once

#include "rigbake/body/roles/detect.hpp"
#include "rigbake/body/roles/names.hpp"

namespace rigbake {

/// On the branch that leaves the chest away from the hips, or kNoJoint. The rig must have legs.
[[nodiscard]] int head_from_shape(const RigEvidence& evidence, const std::vector<NameReading>& names, const Rig& rig);

}  // namespace rigbake
