#pragma once

#include "rigbake/bake/source.hpp"

namespace rigbake {

/// How many of the events' units of length make a metre.
[[nodiscard]] double event_units(const OutputSettings& output);

/// What an engine needs for footstep sounds, sync markers and distance matching, as the writers take it: each foot's
/// contact, the speed and the distance, a value a frame. It finds the clip's footsteps if no layer has.
[[nodiscard]] ClipEvents clip_events(const Character& character, BakedClip& baked, double units_a_metre);

/// Takes from the source's clips the events of an earlier bake, unless this one leaves them true. Returns the units of
/// those that are to be worked out again, by clip.
[[nodiscard]] std::map<int, double> take_stale_events(const Config& config, Format output, Subject& source);

}  // namespace rigbake
