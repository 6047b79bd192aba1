#pragma once

#include "rigbake/body/character.hpp"

namespace rigbake {

/// Pose estimators often give only rotations, so that a crouch lifts the feet. If the hips of an upright body keep
/// exactly one height, this gives them the one at which its lowest part stays down. Returns whether it did.
bool take_height_from_feet(const Character& character, Clip& clip);

/// A body that is under its floor for most of a clip, and takes no step that would show another, is raised until its
/// lowest part is on the floor. Returns whether it was.
bool lift_out_of_floor(const Character& character, Clip& clip);

/// Capture from video may be at any height. If an upright body is well above the floor all through a clip, and takes no
/// step that would show another, it is lowered until it often touches. Returns whether it was.
bool bring_down_to_floor(const Character& character, Clip& clip);

}  // namespace rigbake
