#pragma once

#include "rigbake/layers/ground_settings.hpp"

namespace rigbake {

/// Plants the feet, and rolls them over pivots at the heel, the ball and the toe tip.
struct FootRoll {
    static constexpr const char* kType = "foot_roll";

    Keyed<double> weight{1};
    double heel_strike = 12 * kDegree;  ///< The least pitch with which a forward walking step lands,
    double toe_off = 25 * kDegree;      ///< and with which it leaves.
    double blend_s = 0.25;              ///< How far a contact's correction reaches into the swing.
    double clearance_m = 0.01;          ///< The least height of a sole in mid-swing, for a standard leg.
    GroundSettings ground;
    GaitHints hints;
};

void check_layer(const FootRoll& settings, const std::string& place, LayerContext& context);

}  // namespace rigbake
