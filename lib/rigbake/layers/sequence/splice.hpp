#pragma once

#include "rigbake/layers/context.hpp"

namespace rigbake {

/// Plays `next` from the clip's last frame on, inertialised over `blend_frames`, with its curves and contacts. Both
/// have the same rate and whole frames, and `next` is already where it belongs.
void splice(const Character& character, const Clip& next, int blend_frames, Clip& clip);

}  // namespace rigbake
