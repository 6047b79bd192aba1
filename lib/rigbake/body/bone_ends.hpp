#pragma once

#include "rigbake/body/character.hpp"

namespace rigbake {

/// Most files do not say where the last bone of a chain ends. This is a marker at the far end of the skin of each such
/// bone, in the reference pose. They are not part of the character's skeleton.
[[nodiscard]] std::vector<Joint> find_bone_ends(const Character& character);

/// Adds a joint to the end of the skeleton and the reference pose, and returns its index.
int append_joint(Character& character, Joint joint);

}  // namespace rigbake
