#pragma once

#include "rigbake/layers/secondary/spring_rig.hpp"

namespace rigbake::gltf {

struct Document;

/// Those of VRMC_springBone 1.0 with its extended colliders, or of VRM 0.x's secondaryAnimation. None for any other
/// file. Throws a FileError that gives the place of what is wrong.
[[nodiscard]] SpringRig read_vrm_springs(const Document& document);

}  // namespace rigbake::gltf
