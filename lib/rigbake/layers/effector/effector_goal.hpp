#pragma once

#include "rigbake/layers/effector/effector.hpp"
#include "rigbake/solve/reach.hpp"

namespace rigbake {

/// Throws a UsageError for a pivot or a followed node that is not there, or a part of a foot or hand on what is none.
void check_references(const Effector& effector, LayerContext& context, const Chain& limb);

/// Moves each frame's goal by one effector. The goals start as the joint's animated pose. `hold` gathers the most
/// `reach_translation` times `weight`. `points` is given, for each frame, the way from the joint to the `point` that is
/// to stay on its goal however the end turns: metres in the joint's axes. It stays empty if there is none.
void apply_to_goals(const Effector& effector, LayerContext& context, const BakedClip& baked, const Chain& limb,
                    std::vector<Goal>& goals, std::vector<Vec3>& points);

}  // namespace rigbake
