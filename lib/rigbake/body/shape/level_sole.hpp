#pragma once

#include "rigbake/body/character.hpp"

namespace rigbake {

/// For a character with no neutral pose: the foot's shape, with the longest flat edge under its skin for the sole.
/// Nothing when the skin has no such edge.
[[nodiscard]] std::optional<FootShape> foot_from_posed_mesh(const Character& character, const Side& side);

}  // namespace rigbake
