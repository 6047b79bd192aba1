#pragma once

#include <optional>

#include "rigbake/body/roles/detect.hpp"

namespace rigbake {

/// If the evidence's pose is of an animal that sits, on straight front legs and folded hind ones: a pose in which it
/// stands. World transforms.
[[nodiscard]] std::optional<std::vector<Affine>> stand_sitting_animal(const RigEvidence& evidence);

}  // namespace rigbake
