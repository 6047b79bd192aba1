#pragma once

#include "rigbake/layers/body_contact/contact_plan.hpp"

namespace rigbake {

/// Where a wrist is on each frame on which its hand is planted, so that the hand only rolls: about the wrist while it
/// lies flat, and about the palm or the fingertips as they take over. Each contact lands on the mean of `wrists`, the
/// places that the wrist would have without it, one a frame. Empty when the hand is never planted.
[[nodiscard]] std::vector<std::optional<Vec3>> pin_hand(const ContactPlan& plan, const Clip& clip, std::size_t limb,
                                                        const std::vector<Vec3>& wrists);

/// Whether the limb's hand is planted, on the ground or on a support above it.
[[nodiscard]] bool is_planted(const ContactPlan& plan, std::size_t limb, int frame);

}  // namespace rigbake
