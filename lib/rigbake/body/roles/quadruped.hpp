#pragma once

#include <optional>

#include "rigbake/body/roles/detect.hpp"
#include "rigbake/body/roles/names.hpp"

namespace rigbake {

/// The roles of an animal that stands on four legs in the evidence's pose, but for its root. Names only break ties:
/// many animals are rigged with a person's. For a person on all fours, `quadruped` is false.
[[nodiscard]] std::optional<Rig> find_quadruped(const RigEvidence& evidence, const std::vector<NameReading>& names,
                                                Notes& notes);

}  // namespace rigbake
