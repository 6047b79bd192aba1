#pragma once

#include "rigbake/layers/plant/foot_roll.hpp"

namespace rigbake {

/// Carries a planted gait from its own floor onto the ground that the settings give. Each step goes, whole, to where
/// its sole has support, and takes the slope there; each swing clears what lies between. Afterwards the gait's space is
/// the world's, moving with the ground. Adds to `body_shift`, one a pose, how the body follows, and moves the clip's
/// stored floor and footsteps too.
void put_on_ground(const FootRoll& settings, LayerContext& context, Gait& gait, Clip& clip,
                   std::vector<Vec3>& body_shift);

}  // namespace rigbake
