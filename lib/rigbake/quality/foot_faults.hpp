#pragma once

#include "rigbake/quality/quality.hpp"

namespace rigbake {

/// Slide, penetration and floating, for a character with legs. A clip in which no foot bears weight has none of them.
[[nodiscard]] Quality measure_feet(const Character& character, const Clip& clip, const Timeline& timeline,
                                   std::optional<double> ground_m);

}  // namespace rigbake
