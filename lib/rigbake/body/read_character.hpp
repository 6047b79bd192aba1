#pragma once

#include "rigbake/body/character.hpp"

namespace rigbake {

/// Finds the roles, the anatomy and the reference pose of a skeleton whose limbs are taken to have knees and elbows.
[[nodiscard]] Character read_character(const CharacterSource& source, Notes& notes);

}  // namespace rigbake
