#pragma once

#include "rigbake/body/rig.hpp"

namespace rigbake {

/// The same for a name and its counterpart on the other side.
[[nodiscard]] std::string sideless_name(const std::string& name);

/// For each joint, its counterpart across the body's middle, whose normal is `left`: itself for one in the middle, and
/// kNoJoint for one that only one side has. Counterparts have counterparts for parents. They are found by role, else
/// by name, else by their places in `rest`.
[[nodiscard]] std::vector<int> find_partners(const Skeleton& skeleton, const std::vector<Affine>& rest, const Rig& rig,
                                             const Vec3& left);

}  // namespace rigbake
