#pragma once

#include "rigbake/layers/body_contact/contact_plan.hpp"

namespace rigbake {

/// For each frame of the clip, the least change of pose that meets the plan and is smooth in time. Each sample is
/// fitted by damped least squares; the results are smoothed, and fitted again from there. It also places the plan's
/// pins, and adds to `off_feet` the frames on which this body would sink.
[[nodiscard]] std::vector<Posture> fit_postures(ContactPlan& plan, const Clip& clip, const std::vector<int>& samples);

}  // namespace rigbake
