#pragma once

#include "rigbake/layers/ground_settings.hpp"

namespace rigbake {

/// Where a gait has been put.
struct Placement {
    Ground ground;
    std::vector<std::vector<Plane>> supports;  ///< By foot, then by contact. World, at time zero.
    bool is_uneven = false;                    ///< The feet were moved by different amounts.
};

/// Carries a gait from its own floor, less any drift, onto the ground that the settings give, which may be null. Each
/// step goes, whole, to where its sole has support, and takes the slope there; each swing keeps its `clearances` over
/// what lies between. Afterwards the gait's space is the world's, moving with the ground.
///
/// The clip's body is carried along, but its legs are not bent. Its floor becomes that ground, so that another layer
/// with the same one finds nothing to do.
[[nodiscard]] Placement put_on_ground(const GroundSettings* settings,
                                      const std::vector<std::vector<double>>& clearances, LayerContext& context,
                                      Gait& gait, Clip& clip);

/// The pose of a contact at which the foot is flattest.
[[nodiscard]] int flattest_pose(const FootMotion& foot, Run contact);

/// Of the sole's lowest point.
[[nodiscard]] double height_over(const Plane& plane, const FootShape& shape, FootPose pose);

}  // namespace rigbake
