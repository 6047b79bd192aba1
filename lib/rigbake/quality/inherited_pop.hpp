#pragma once

#include "rigbake/body/character.hpp"
#include "rigbake/quality/difference.hpp"

namespace rigbake {

/// Whether a pop that was found in a baked clip is a sharp turn which its source has too. How far a turn stands out
/// depends on the frames round it, so a change of a few degrees there can make a finding of one that was not.
[[nodiscard]] bool is_inherited_pop(const Finding& pop, const Character& character, const Clip& baked,
                                    const Character& source, const Clip& source_clip, bool mirrors);

}  // namespace rigbake
