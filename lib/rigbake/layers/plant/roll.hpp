#pragma once

#include "rigbake/layers/plant/plant.hpp"

namespace rigbake {

// The angles of a planted foot. Its position follows from them, since its pivot must not move.

/// Gives a biped's forward walking steps their least heel strike and toe-off, and lays the toes on the ground
/// wherever the foot does not stand on its heel or on their tip.
void roll_foot(const FootRoll& settings, Gait& gait, std::size_t leg);

/// Raises the heel of a trailing foot whose leg would be too short, so that the hips need not come down. Returns
/// whether it did.
bool raise_heels(const Gait& gait, FootMotion& foot);

/// How far the leg of `pose` reaches without the body's help. Metres.
[[nodiscard]] double reach_of(const FootPose& pose);

}  // namespace rigbake
