#pragma once

#include "rigbake/body/roles/named.hpp"

namespace rigbake {

/// The joint at the ball of a side's foot, or kNoJoint. Names decide, and else where it lies along the foot.
[[nodiscard]] int find_toes(const RigEvidence& evidence, const Named& named, const Side& side);

/// Sets the fingers of a side that has a hand.
void find_fingers(const Named& named, const std::vector<Affine>& rest, Side& side);

/// Whether a joint starts one of several fingers that hang straight from the forearm, on a rig with no hand.
[[nodiscard]] bool starts_finger(const Named& named, int joint);

}  // namespace rigbake
