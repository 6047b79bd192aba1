#pragma once

#include "rigbake/layers/body_contact/contact_plan.hpp"

namespace rigbake {

/// What the plan asks of a further change to `posture`, which is set on the poser, to first order.
/// With `off_feet` the ground is among it.
void gather_bounds(const ContactPlan& plan, Poser& poser, const Posture& posture, bool off_feet,
                   std::vector<Bound>& bounds);

/// Whether a part other than the feet is under the ground.
[[nodiscard]] bool body_sinks(const ContactPlan& plan, ShapePose& pose);

}  // namespace rigbake
