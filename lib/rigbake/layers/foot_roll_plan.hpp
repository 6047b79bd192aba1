#pragma once

#include "rigbake/layers/foot_roll.hpp"

namespace rigbake {

/// Moves the gait's feet to where they should be, over the whole clip, before any leg is solved. Returns how far the
/// hips must come down at each pose, in metres, for the legs to reach them.
[[nodiscard]] std::vector<double> plan_foot_roll(const FootRoll& settings, Gait& gait);

}  // namespace rigbake
