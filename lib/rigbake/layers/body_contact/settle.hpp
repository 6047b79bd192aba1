#pragma once

#include "rigbake/layers/body_contact/contact_plan.hpp"
#include "rigbake/solve/body_solve.hpp"

namespace rigbake {

/// Smoothing leaves a fitted clip a little in the ground or off it. This is the solve that takes out the rest on every
/// frame: the body rises or falls, planted hands go exactly to their pins, and feet come up out of the ground.
/// `weights` has one for each frame of the clip.
[[nodiscard]] BodySolve settle_on_ground(const ContactPlan& plan, const Clip& clip, const std::vector<double>& weights);

}  // namespace rigbake
