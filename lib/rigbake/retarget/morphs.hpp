#pragma once

#include "rigbake/anim/model.hpp"
#include "rigbake/retarget/retarget.hpp"

namespace rigbake {

/// The source's morph that each of the target's follows, by name.
using MorphPairs = std::map<std::string, std::string>;

/// Pairs the morphs that `settings.map` names, and takes those entries out of it; then those of the same name, and
/// those named alike. Throws a UsageError for an entry that pairs a morph with none.
[[nodiscard]] MorphPairs pair_morphs(const Character& source, const Model& source_model, const Model& target_model,
                                     TransferSettings& settings);

/// The curves for the target's morphs. Each follows its partner, on the mesh of the same name if there is one. The name
/// of each animated morph or other curve that drives none is added to `lost`, unless it is there.
[[nodiscard]] std::vector<Curve> carry_morphs(const std::vector<Curve>& curves, const MorphPairs& pairs,
                                              const Model& source, const Model& target, const Skeleton& target_skeleton,
                                              std::vector<std::string>& lost);

}  // namespace rigbake
