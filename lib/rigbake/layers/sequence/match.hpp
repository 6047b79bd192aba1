#pragma once

#include "rigbake/layers/sequence/stretch.hpp"

namespace rigbake {

/// Where one stretch gives way to the next.
struct Match {
    int exit = 0;   ///< The last frame that is played of the one,
    int entry = 0;  ///< and the frame of the next that takes its place.
    Affine motion;  ///< Takes the next one there, in the world.
};

/// The frames between which a blend of `blend_s` needs the least acceleration, with a foot that bears in both as the
/// anchor. `from` has been playing since its frame `entered`. Throws a UsageError if the two poses are too far apart.
[[nodiscard]] Match find_match(const Character& character, const Stretch& from, int entered, const Stretch& to,
                               double blend_s);

/// The joint that marks where a foot or a paw stands.
[[nodiscard]] inline int ball_of(const Chain& leg) {
    return leg.toes != kNoJoint ? leg.toes : leg.joints.back();
}

}  // namespace rigbake
