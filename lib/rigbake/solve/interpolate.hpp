#pragma once

#include "rigbake/solve/step.hpp"

namespace rigbake {

/// Corrects every frame of the clip, by a curve through the correction at the samples.
void apply_to_frames(const Problem& problem, const Correction& correction, Clip& clip);

}  // namespace rigbake
