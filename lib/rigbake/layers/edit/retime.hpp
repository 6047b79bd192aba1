#pragma once

#include "rigbake/layers/context.hpp"

namespace rigbake {

/// Plays a clip faster, slower or backwards, at the same frame rate.
struct Retime {
    static constexpr const char* kType = "retime";

    Keyed<double> speed{1};          ///< Keyed on the clip's time before the change.
    std::optional<double> duration;  ///< Seconds; the speed is scaled to give it.
    bool reverse = false;            ///< It is then played backwards.
};

inline void check_layer(const Retime& /*settings*/, const std::string& /*place*/, LayerContext& /*context*/) {}
void apply_layer(const Retime& settings, LayerContext& context, BakedClip& baked);

}  // namespace rigbake
