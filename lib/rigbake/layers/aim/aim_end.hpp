#pragma once

#include "rigbake/layers/aim/aim_target.hpp"

namespace rigbake {

/// Points the end's axis at the target once the spine has turned. In a hand, it swings about the shoulders with the
/// arms, and the other hand keeps its grip; anywhere else the joint turns by itself.
void aim_end(const AimEnd& end, const Character& character, const TargetPath& path, const std::vector<double>& weights,
             Clip& clip);

}  // namespace rigbake
