#pragma once

#include "rigbake/config/config.hpp"

namespace rigbake {

/// What an engine needs for footstep sounds, sync markers and distance matching, as the writers take it: each foot's
/// contact, the speed and the distance, a value a frame. It finds the clip's footsteps if no layer has.
[[nodiscard]] ClipEvents clip_events(const Character& character, BakedClip& baked, const OutputSettings& output);

}  // namespace rigbake
