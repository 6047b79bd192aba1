#pragma once

#include "rigbake/layers/plant/foot_roll.hpp"

namespace rigbake {

struct FootRollPlan {
    GaitPhases phases;
    std::vector<double> hips_drop;  ///< Metres at each pose, for the legs to reach the feet.
};

/// Whether some forward step has less than the least roll, by more than a degree.
[[nodiscard]] bool lacks_roll(const FootRoll& settings, Gait gait);

/// Moves the gait's feet to where they should be, over the whole clip, before any leg is solved.
[[nodiscard]] FootRollPlan plan_foot_roll(const FootRoll& settings, Gait& gait);

}  // namespace rigbake
