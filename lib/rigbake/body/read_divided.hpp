#pragma once

#include "rigbake/body/character.hpp"

namespace rigbake {

/// Reads the character again with a joint in each bone that may be a whole limb, and keeps those that turn out to be
/// knees and elbows.
[[nodiscard]] std::optional<Character> try_one_bone_limbs(const CharacterSource& source, const Character& plain,
                                                          Notes& notes);

}  // namespace rigbake
