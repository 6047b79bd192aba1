#pragma once

#include "rigbake/analyse/gait.hpp"

namespace rigbake {

/// A copy of the gait with its feet filtered, if they jitter too much for a rest to be seen.
[[nodiscard]] std::optional<Gait> without_jitter(const Gait& gait);

/// Whether the feet are down for clearly longer in one reading of a clip than in another.
[[nodiscard]] bool shows_more_contact(const Gait& gait, const Gait& other);

}  // namespace rigbake
