#pragma once

#include "rigbake/layers/aim/aim_target.hpp"

namespace rigbake {

/// An aim's joints, and the clip as it was before they turned.
struct Aimed {
    int head = kNoJoint;
    int end = kNoJoint;     ///< A weapon, or what else points at the target.
    int leading = kNoSide;  ///< The side whose hand holds that, if the other keeps its grip.
    bool spine_gives = false;
    std::vector<int> samples;
    Clip before;  ///< At the samples.
};

/// Takes the head and the arms out of the ground and the body, as far as the aim has put them in. What pointed at the
/// target still does, unless it cannot.
void keep_clear(Aimed aimed, const TargetPath& path, LayerContext& context, BakedClip& baked);

}  // namespace rigbake
