#pragma once

#include "rigbake/retarget/transfer.hpp"

namespace rigbake {

/// A rigid prop in the target's hand, such as a gun, may reach the ground when the arm hangs. If it would be deep in
/// the ground for most of the clip, the elbow is bent further throughout, by as much as lifts it out.
void carry_props_clear(const Transfer& transfer, Clip& result);

}  // namespace rigbake
