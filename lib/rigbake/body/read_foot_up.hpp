#pragma once

#include "rigbake/body/character.hpp"

namespace rigbake {

/// A tree may start at one foot and run up that leg, so that each of the leg's bones has its joint at the wrong end.
/// This reads the character with those bones turned round. Nothing if its tree is not of that kind.
[[nodiscard]] std::optional<Character> try_foot_up(const CharacterSource& source, Notes& notes);

}  // namespace rigbake
