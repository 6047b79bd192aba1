#pragma once

#include "rigbake/layers/context.hpp"

namespace rigbake {

/// Makes the last frame repeat the first, in pose and in velocity, apart from the clip's travel.
struct Loop {
    static constexpr const char* kType = "loop";

    double blend_s = 0.4;         ///< How far the correction reaches from each end.
    std::optional<Range> find;    ///< Seconds: first cut out the best cycle of such a length.
    std::optional<int> start_on;  ///< The side whose foot lands on the first frame: 0 for left, 1 for right.
};

void check_layer(const Loop& settings, const std::string& place, LayerContext& context);
void apply_layer(const Loop& settings, LayerContext& context, BakedClip& baked);

}  // namespace rigbake
