#pragma once

#include "rigbake/layers/contact/foot_roll.hpp"

namespace rigbake {

// The angles that are wanted of a planted foot. Its position follows from them, since its pivot must not move.

/// Gives a biped's forward walking steps their least heel strike and toe-off, whose sines are scaled by `roll_share`,
/// and lays the toes on the ground wherever the foot does not stand on its heel or on their tip. Returns the pitch that
/// it added, by foot and then by pose.
std::vector<std::vector<double>> roll_feet(const FootRoll& settings, double roll_share, Gait& gait);

/// 1 in a contact, falling to 0 over `seconds` away from it.
[[nodiscard]] std::vector<double> nearness(const Gait& gait, const std::vector<Footfall>& contacts, double seconds);

}  // namespace rigbake
