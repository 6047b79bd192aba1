#pragma once

#include "rigbake/measure/gait.hpp"

namespace rigbake {

/// Whether the feet already roll without slipping and stay on the ground, as far as can be told of a sole that is known
/// to within `doubt_m` on a standard leg.
[[nodiscard]] bool is_already_planted(const Gait& gait, double doubt_m);

}  // namespace rigbake
