#pragma once

#include "rigbake/body/character.hpp"

namespace rigbake {

// A ghost, a floating robot or a mage in a robe may have no leg bones. It has no leg roles either, so nothing plants or
// judges its feet. Only for retargeting is it given stand-in legs.

/// Whether the body has no legs at all, rather than legs that were not recognised: it has an upright trunk with a head
/// and two arms, and nothing else that could be a leg. `body` is anatomical.
[[nodiscard]] bool has_legless_build(const Character& body);

/// Whether it was found to have that build when it was read.
[[nodiscard]] bool is_legless(const Character& body);

/// A legless body whose anatomy, as in body/hierarchy.hpp, is a whole person's: it has a pelvis that carries its own
/// hips as the first joint of the spine, and two straight legs that have no skin. It is made once, and copies of `body`
/// share it.
[[nodiscard]] Character with_stand_in_legs(const Character& body);

}  // namespace rigbake
