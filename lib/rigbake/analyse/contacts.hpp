#pragma once

#include "rigbake/analyse/gait.hpp"

namespace rigbake {

/// In ground space. Zero unless the clip stays in place while its low feet agree on moving one way.
[[nodiscard]] Vec3 estimate_ground_velocity(const Gait& gait);

/// The one velocity that most contacts have exactly, as those of a keyed clip do when the ground's was misjudged; or
/// zero.
[[nodiscard]] Vec3 shared_drift(const Gait& gait);

/// The runs of poses in which some part of the sole is low and still.
[[nodiscard]] std::vector<Run> find_contacts(const Gait& gait, const FootMotion& foot);

/// Whether the contacts look like standing, and not like feet that dangle slowly while swimming or falling.
/// `strict` asks for a flat foot.
[[nodiscard]] bool bears_weight(const Gait& gait, bool strict);

}  // namespace rigbake
