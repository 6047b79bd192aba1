#pragma once

#include "rigbake/bake/source.hpp"
#include "rigbake/layers/secondary/spring_rig.hpp"

namespace rigbake {

/// The spring bones of a VRM, on its anatomical skeleton, if any of the layers would use them.
[[nodiscard]] SpringRig read_declared_springs(const Subject& subject, const std::vector<Layer>& layers);

}  // namespace rigbake
