#pragma once

#include "rigbake/bake/result.hpp"
#include "rigbake/bake/source.hpp"

namespace rigbake {

// What a preview page is given; web/src/data.ts describes it. Long runs of numbers are base64.

/// Its joints, and its meshes with their colours and textures.
[[nodiscard]] Json figure_json(const Subject& subject, Notes& notes);

/// A clip's tracks, feet, heights, contacts, morph weights, spine angles, aim and terrain. `summary` has the footsteps
/// that a bake planned, if one did.
[[nodiscard]] Json take_json(const Character& character, const Clip& clip, ClipSummary summary);

/// Those of a clip of a report, in the form of findings.
[[nodiscard]] Json missed_goals_json(const Json& clip);

/// Where a take was cut from its source, and the second of that source that each frame of the other take shows.
[[nodiscard]] Json timing_json(double start, const std::vector<float>& times);

}  // namespace rigbake
