#pragma once

#include "rigbake/bake/result.hpp"
#include "rigbake/bake/source.hpp"

namespace rigbake {

// What a preview page is given; web/src/data.ts describes it. Long runs of numbers are base64.

/// Its joints, and its meshes with their colours and textures.
[[nodiscard]] Json figure_json(const Subject& subject, Notes& notes);

/// A clip's tracks, feet, spine angles and aim. `summary` has the footsteps that a bake planned, if one did.
[[nodiscard]] Json take_json(const Character& character, const Clip& clip, ClipSummary summary);

}  // namespace rigbake
