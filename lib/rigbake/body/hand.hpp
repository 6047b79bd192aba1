#pragma once

#include "rigbake/body/character.hpp"

namespace rigbake {

/// The knuckles of the index finger and of the outermost other one, if the hand has them.
[[nodiscard]] std::optional<std::array<int, 2>> knuckles_of(const Side& side);

/// The way that a palm faces in the reference pose. With no knuckles to show it, it is taken to face down when the arm
/// is held out level. The side must have an arm.
[[nodiscard]] Vec3 palm_normal(const Character& character, int side);

}  // namespace rigbake
