#pragma once

#include "rigbake/body/character.hpp"

namespace rigbake {

// A leg whose foot joint has no skin, or that has none, ends in a stump: a peg, or a boot that is fixed to the shin. On
// the anatomical skeleton the end of the stump is a foot, which lies flat. On the way back to the file it tilts with
// the shin again, and is lifted by as much as that would sink it.

/// Whether the character stands on two legs that both end in stumps.
[[nodiscard]] bool has_stumps(const Character& character);

/// Gives each foot joint the skin at the end of its shin.
void make_feet_of_stumps(Character& body);

/// Gives `joint` the skin of `bone` that lies beyond `from`, a point in the space of that bone.
void divide_skin(const Character& character, int bone, int joint, const Vec3& from, Model& skin);

/// Fixes `end` to its shin, and slides the leg up into the body until the stump is as high as the sole was.
/// Bending the knee instead would tilt the stump further.
void fix_stump(const Character& body, int thigh, int end, Clip& clip);

}  // namespace rigbake
