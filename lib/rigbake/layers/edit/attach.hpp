#pragma once

#include "rigbake/layers/context.hpp"

namespace rigbake {

/// A prop goes with a joint for a time, from where it is at the start, and then stays where it was put down.
struct Attach {
    static constexpr const char* kType = "attach";

    JointRef node;
    JointRef to;
    double start = 0;           ///< Seconds.
    std::optional<double> end;  ///< Otherwise it is never put down.
};

void check_layer(const Attach& settings, const std::string& place, LayerContext& context);
void apply_layer(const Attach& settings, LayerContext& context, BakedClip& baked);

}  // namespace rigbake
