#pragma once

#include "rigbake/body/character.hpp"
#include "rigbake/body/skin_weights.hpp"

namespace rigbake {

/// By joint: whether turning it would move the body. A tail is not of the body here.
[[nodiscard]] std::vector<bool> joints_moving_body(const Character& character);

/// By joint: whether it is, or hangs from, the top of something that would swing, by its name or its shape.
[[nodiscard]] std::vector<bool> find_loose_joints(const Character& character, const SkinWeights& weights);

}  // namespace rigbake
