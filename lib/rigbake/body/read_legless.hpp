#pragma once

#include "rigbake/body/character.hpp"

namespace rigbake {

/// Reads a character in which no legs were found as a trunk with a head and two arms. Nothing unless that is all that
/// it is: see body/legless.hpp.
[[nodiscard]] std::optional<Character> try_legless(const CharacterSource& source, const Character& plain, Notes& notes);

}  // namespace rigbake
