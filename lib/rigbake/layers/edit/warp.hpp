#pragma once

#include "rigbake/layers/context.hpp"

namespace rigbake {

constexpr Range kStrides{0.1, 2};

/// Changes a gait's stride and direction by moving its footprints and solving again. The timing stays.
struct Warp {
    static constexpr const char* kType = "warp";
    static constexpr bool kAddsClips = true;

    double stride = 1;            ///< What the steps and the travel are scaled by.
    std::optional<double> speed;  ///< Metres a second; the stride is chosen to give it.
    double direction = 0;         ///< Radians to the left that the travel and the legs turn, and the chest does not.
    std::optional<std::string> name;  ///< With a name, the result is a new clip beside the original.
};

void check_layer(const Warp& settings, const std::string& place, LayerContext& context);
void apply_layer(const Warp& settings, LayerContext& context, BakedClip& baked);

}  // namespace rigbake
