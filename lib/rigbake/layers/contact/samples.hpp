#pragma once

#include "rigbake/layers/contact/foot_terms.hpp"

namespace rigbake {

/// The frames at which a solve for contacts has its unknowns. They are evenly spread, with one on each end of each
/// footstep, and more wherever a foot that is on or near the ground does something between two of them.
/// The gait's space is the world's.
[[nodiscard]] std::vector<int> contact_samples(const FootPlan& plan, const Gait& gait, const Clip& clip);

}  // namespace rigbake
