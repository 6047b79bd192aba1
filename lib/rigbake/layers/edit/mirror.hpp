#pragma once

#include "rigbake/layers/context.hpp"

namespace rigbake {

/// Swaps left and right.
struct Mirror {
    static constexpr const char* kType = "mirror";
    static constexpr bool kAddsClips = true;

    std::optional<std::string> name;  ///< With a name, the mirror image is a new clip beside the original.
};

inline void check_layer(const Mirror& /*settings*/, const std::string& /*place*/, LayerContext& /*context*/) {}
void apply_layer(const Mirror& settings, LayerContext& context, BakedClip& baked);

}  // namespace rigbake
