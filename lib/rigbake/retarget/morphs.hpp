#pragma once

#include "rigbake/anim/clip.hpp"
#include "rigbake/anim/model.hpp"

namespace rigbake {

/// The curves for the target's morphs. Each follows the source's morph of its name, on the mesh of the same name if
/// there is one. The name of each curve that drives none is added to `lost`, unless it is there.
[[nodiscard]] std::vector<Curve> carry_morphs(const std::vector<Curve>& curves, const Model& source,
                                              const Model& target, const Skeleton& target_skeleton,
                                              std::vector<std::string>& lost);

}  // namespace rigbake
