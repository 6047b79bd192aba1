#pragma once

#include "rigbake/body/roles/named.hpp"

namespace rigbake {

/// The limbs and the head, among the joints whose names suggest them. Each limb is the reading that its names,
/// hierarchy, skin, symmetry, proportions and clips have least against; a close rival is warned of.
[[nodiscard]] Rig limbs_from_names(const RigEvidence& evidence, const Named& named, Notes& notes);

}  // namespace rigbake
