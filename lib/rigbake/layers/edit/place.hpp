#pragma once

#include "rigbake/layers/ground_settings.hpp"

namespace rigbake {

/// Moves and turns a whole clip, so that the character stands on a mark.
struct PlaceLayer {
    static constexpr const char* kType = "place";

    std::optional<Vec3> position;  ///< World, metres. Its height raises the clip with its floor.
    std::optional<double> yaw;     ///< About +Y from +Z.
    double time = 0;               ///< Seconds: when it is there. A time past the clip's end means the end.
    GroundSettings ground;         ///< That raised floor, which the clip is then judged on.
};

inline void check_layer(const PlaceLayer& /*settings*/, const std::string& /*place*/, LayerContext& /*context*/) {}
void apply_layer(const PlaceLayer& settings, LayerContext& context, BakedClip& baked);

}  // namespace rigbake
