#pragma once

#include "rigbake/layers/context.hpp"

namespace rigbake {

/// For each frame, from the clip's world to the one that its chains feel. There the floor stands still, so that an
/// in-place clip travels, and the body goes on as it was going wherever the clip teleports it. `body` may be kNoJoint.
[[nodiscard]] std::vector<Affine> steady_world(const Character& character, const BakedClip& baked, int body,
                                               const Vec3& floor_velocity);

}  // namespace rigbake
