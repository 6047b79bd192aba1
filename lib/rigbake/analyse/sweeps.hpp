#pragma once

#include "rigbake/analyse/gait.hpp"

namespace rigbake {

/// Many cycles are keyed by swinging the legs, so that a foot on the ground is never still: it sweeps back at a speed
/// that varies threefold. Where all four paws do that, or both feet of a walk in place, and the contacts miss much of
/// it, the sweeps become the contacts. With `finds_velocity`, the floor of a cycle in place then moves at their mean
/// speed.
void take_sweeps_as_contacts(Gait& gait, bool finds_velocity);

}  // namespace rigbake
