#pragma once

#include "rigbake/body/character.hpp"

namespace rigbake {

/// A tracker that loses its actor may throw the hips far away for a moment. This blends the whole pose across each such
/// stretch, and returns them.
std::vector<Run> bridge_dropouts(const Character& character, Clip& clip);

}  // namespace rigbake
