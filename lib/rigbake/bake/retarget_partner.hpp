#pragma once

#include "rigbake/bake/pipeline.hpp"

namespace rigbake {

/// Whether a second character of the source is retargeted too: because the config says so, or because the source and
/// the target each have several and it chooses none.
[[nodiscard]] bool has_partner(const Pipeline& pipeline, const Subject& source);

/// For `clips` that have just been retargeted. It retargets the partner's motion in each, stands the two together, runs
/// the contact layers that open the config on both, and keeps their touches of each other. A partner in the target's
/// own file is added to the clips. Returns, for each of those layers, whether any clip matched it.
[[nodiscard]] std::vector<bool> retarget_partner(const Pipeline& pipeline, const Subject& source,
                                                 std::vector<BakedClip>& clips, LayerContext& context,
                                                 SpareThreads* spare);

}  // namespace rigbake
