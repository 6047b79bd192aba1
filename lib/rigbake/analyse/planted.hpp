#pragma once

#include "rigbake/analyse/gait.hpp"

namespace rigbake {

/// Whether the feet already roll without slipping and stay on the ground, as far as can be told of a sole that is known
/// to within `doubt_m` on a standard leg. A contact that `hints` gives must hold even where the foot lifts.
[[nodiscard]] bool is_already_planted(const Gait& gait, const GaitHints& hints, double doubt_m);

}  // namespace rigbake
