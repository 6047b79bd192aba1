#pragma once

#include "rigbake/layers/ground_settings.hpp"

namespace rigbake {

/// Whatever touched the ground or the body in the source touches it on this character, and nothing goes through either.
struct BodyContactLayer {
    static constexpr const char* kType = "body_contact";

    Keyed<double> weight{1};
    std::optional<GroundSettings> ground = GroundSettings();  ///< Nothing leaves the ground out.
    bool self = true;
};

void check_layer(const BodyContactLayer& settings, const std::string& place, LayerContext& context);

}  // namespace rigbake
