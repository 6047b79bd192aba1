#pragma once

#include "rigbake/body/character.hpp"

namespace rigbake {

/// For each joint, whether it is one of `tops` or hangs from one. A role that is a list means all of its joints.
/// Legs that hang from the spine do not go with it. Throws a UsageError for a name that is not there.
[[nodiscard]] std::vector<bool> joint_mask(const Character& character, const std::vector<JointRef>& tops);

}  // namespace rigbake
