#pragma once

#include "rigbake/body/character.hpp"

namespace rigbake {

// Cheap tests of a retargeting, so that a misread rig is never baked in silence.

/// Warns of a target's skin that the body will leave behind, and throws a UsageError when that is much of it.
void verify_skin_follows(const Character& target, Notes& notes);

/// Two joints whose skins meet at a point.
struct SkinJoin {
    int first = kNoJoint;
    int second = kNoJoint;
    Vec3 in_first{0};  ///< The point in each one's own space.
    Vec3 in_second{0};
};

/// One for each pair of joints that share a vertex and do not both hang from the hips.
[[nodiscard]] std::vector<SkinJoin> find_skin_joins(const Character& character);

/// On a few frames: no join of the target has opened, and its trunk leans as the source's does. Warns, or throws a
/// UsageError where the result cannot be right.
void verify_motion(const Character& source, const Clip& clip, const Character& target,
                   const std::vector<SkinJoin>& joins, const Clip& result, Notes& notes);

}  // namespace rigbake
