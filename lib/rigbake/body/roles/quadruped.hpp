#pragma once

#include <optional>

#include "rigbake/body/roles/detect.hpp"
#include "rigbake/body/roles/named.hpp"

namespace rigbake {

/// The roles of an animal that stands on four legs in the evidence's pose, but for its root. Names only break ties, or
/// give legs that the shape hides: many animals are rigged with a person's. For a person on all fours, `quadruped` is
/// false.
[[nodiscard]] std::optional<Rig> find_quadruped(const RigEvidence& evidence, const Named& named, Notes& notes);

}  // namespace rigbake
