#pragma once

#include "rigbake/layers/plant/plant.hpp"

namespace rigbake {

/// For each pose: how far above the ground the sole should be at least, in metres. That is nothing in a contact or a
/// slide; a step rises to its clearance as it leaves one footprint, and comes down as it nears the next.
[[nodiscard]] std::vector<double> swing_clearances(const FootRoll& settings, const Gait& gait, const FootMotion& foot);

/// Lifts the foot along a smooth arc that is nowhere lower than `deficits`, and leaves its contacts where they are.
void lift_swings(const Gait& gait, const std::vector<double>& deficits, const Vec3& up, FootMotion& foot);

/// Gives each swing its clearance over the floor: the toes bend up first, then the foot is lifted.
void clear_swings(const FootRoll& settings, const Gait& gait, FootMotion& foot);

}  // namespace rigbake
