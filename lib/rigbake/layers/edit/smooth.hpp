#pragma once

#include "rigbake/layers/context.hpp"

namespace rigbake {

/// Removes jitter with a low-pass filter that has no lag. A foot still lands and leaves as sharply as it did.
struct Smooth {
    static constexpr const char* kType = "smooth";

    double cutoff_hz = 6;          ///< Motion at this frequency keeps half its power.
    std::vector<JointRef> joints;  ///< With what hangs from them. None means all.
};

void check_layer(const Smooth& settings, const std::string& place, LayerContext& context);
void apply_layer(const Smooth& settings, LayerContext& context, BakedClip& baked);

}  // namespace rigbake
