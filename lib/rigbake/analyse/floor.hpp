#pragma once

#include "rigbake/analyse/gait.hpp"

namespace rigbake {

/// Lengths and speeds are for a standard leg, in metres and seconds.
struct FloorRules {
    double unevenness = 0.06;      ///< Capture floors vary by this much; a foot that rests higher is on something.
    double lasting_s = 0.2;        ///< A rest this long is no top of a jump.
    double fastest_drift = 0.15;   ///< A floor that changes faster than this is a step up or down.
    double drift_window_s = 1;     ///< Drift is what is left of the contacts' heights when smoothed over this long.
    double least_drift = 0.025;    ///< Less is taken up by the legs, and does not move the body.
    double meant_as_rest = 0.054;  ///< A floor this near to the one that the character stands on at rest is that one.
    double meant_as_rest_briefly = 0.3;   ///< The same, when the feet are down for only a moment.
    int least_bounces = 4;                ///< Fewer dips of the feet are no rhythm, and say nothing of the floor.
    double least_slope = 3 * kDegree;     ///< Less is a capture volume that was not calibrated level: a drift.
    double least_stairs = 15 * kDegree;   ///< From here on, only soles that lie along it show a slope from stairs.
    double slope_fit = 0.015;             ///< How near to a slope its contacts are.
    double standing_tilt = 25 * kDegree;  ///< Feet that are never this level only dangle, as in swimming or falling,
    double flat_tilt = 5 * kDegree;       ///< and away from the character's own floor they must be this level.
    double tiptoe_tilt = 60 * kDegree;    ///< Feet that take steps may be this steep. Steeper ones push a crawl along.
    double far_from_rest = 0.09;
    double most_passing_share =
        0.15;                     ///< Of a clip: for longer than this, no feet that stand are all under their floor.
    double low_foot = 0.025;      ///< A ball this near its lowest shows how the ground moves.
    double slowest_ground = 0.1;  ///< Slower than this, an in-place clip stands still.
};

/// Level, axis by axis.
[[nodiscard]] Vec3 median_velocity(const std::vector<Vec3>& velocities);

/// In the gait's space. Zero unless the clip stays in place while its low feet agree on moving one way.
[[nodiscard]] Vec3 estimate_ground_velocity(const Gait& gait, std::optional<double> rest_ground,
                                            const FloorRules& rules = {});

/// From the gait's contacts: drops those that bear no weight, finds the floor's height, slope and drift, gives each
/// contact its height above it, and puts the gait into that floor's space.
void find_floor(const Character& character, Gait& gait, const FloorRules& rules = {});

/// The metres that a loop goes up in one cycle, off a floor with this normal in the gait's space. Zero for other clips.
[[nodiscard]] double climb_of(const Gait& gait, const Vec3& normal);

// Each of these changes the gait's space, and leaves its feet where they are in the world.

/// The floor is `height` higher, and moves at `velocity` more than it did; both in floor space.
void shift_floor(double height, const Vec3& velocity, Gait& gait);
/// For a gait whose floor is still the world's plane y = 0.
void tilt_floor(const Vec3& normal, Gait& gait);
void set_drift(std::vector<double> drift, Gait& gait);

}  // namespace rigbake
