#pragma once

#include "rigbake/body/rig.hpp"
#include "rigbake/body/roles/names.hpp"

namespace rigbake {

/// Fills in the legs and arms that names did not give, from the skeleton's symmetry and proportions in `pose`. If it
/// finds the legs, which side is which is arbitrary, but the same for legs and arms.
void limbs_from_shape(const Skeleton& skeleton, const std::vector<Affine>& pose, const std::vector<NameReading>& names,
                      Rig& rig);

/// For a body with no legs: sets the arms to its longest pair of limbs that are not wings or ears, if it has one.
bool lone_arms_from_shape(const Skeleton& skeleton, const std::vector<Affine>& pose, Rig& rig);

/// Each chain of two bones that has a mirror image, as "upper > lower > end".
[[nodiscard]] std::vector<std::string> describe_limb_chains(const Skeleton& skeleton, const std::vector<Affine>& rest);

/// Whether the legs alone carry the body, as a person's or a dinosaur's do. A bird does not count.
[[nodiscard]] bool stands_on_two_legs(const Skeleton& skeleton, const std::vector<Affine>& rest, const Rig& rig);

}  // namespace rigbake
