#pragma once

#include "rigbake/analyse/foot.hpp"

namespace rigbake {

/// For a foot that stands at another pitch than its rest pose has: whether it is the standing one that is flat.
/// `standing` are its steadiest low poses, and `up` is the ground's normal in the foot joint's axes during those.
[[nodiscard]] bool stands_flat(const Character& character, const Side& side,
                               const std::vector<const FootPose*>& standing, const Vec3& up);

}  // namespace rigbake
