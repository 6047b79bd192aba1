#pragma once

#include "rigbake/analyse/gait.hpp"
#include "rigbake/anim/poses.hpp"
#include "rigbake/retarget/transfer.hpp"

namespace rigbake {

/// A long foot pitches less near the ground, so that its ankle rises no further, in legs, than the source's does.
void flatten_foot(const Transfer& transfer, int side, const PoseBlock& from, BlockEditor& to);

/// Capture rocks a planted foot from side to side by more than a sole can. On a real sole that would lift the pivots
/// and scrape its edge along, so the foot is laid flat across its width. One that is well over on its side is left so.
void level_planted_feet(const Transfer& transfer, const Gait& gait, Clip& result);

}  // namespace rigbake
