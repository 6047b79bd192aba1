#pragma once

#include "rigbake/anim/clip.hpp"
#include "rigbake/body/character.hpp"

namespace rigbake {

/// A network or a solver that is judged only by where the joints are may give them any rotations that put them there.
/// If the clip's hips or chest are turned against what the positions show, this takes all of its rotations from the
/// positions, which stay as they are. If only its knees are, it takes those of the thighs and shins. A collar bone that
/// is spun about itself keeps only its swing. Returns whether it
/// changed the clip. A character with a skin is left as its animator saw it.
bool refit_loose_rotations(const Character& character, Clip& clip);

}  // namespace rigbake
