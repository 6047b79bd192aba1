#pragma once

#include "rigbake/layers/context.hpp"

namespace rigbake {

struct SpringChains;

/// Bakes the swing of hair, tails, capes and skirts. It never moves the body.
struct SpringLayer {
    static constexpr const char* kType = "spring";

    std::vector<JointRef> joints;        ///< The tops of the chains. With none, they are found.
    std::optional<double> frequency_hz;  ///< With no gravity. By default it follows from how a chain was modelled.
    std::optional<double> damping;       ///< 1 is critical.
    double gravity = 1;                  ///< A factor.
    bool collide = true;
    Keyed<double> weight{1};
};

void check_layer(const SpringLayer& settings, const std::string& place, LayerContext& context);

/// `chains` are those that `find_chains` gives for the same settings.
void apply_layer(const SpringLayer& settings, const SpringChains& chains, LayerContext& context, BakedClip& baked);

}  // namespace rigbake
