#pragma once

#include "rigbake/layers/context.hpp"

namespace rigbake {

// Playing a loop on past its end.

/// A clip that ends turned by less than this was meant to go straight.
constexpr double kMeantTurn = 20 * kDegree;

/// The joint that moves each of the file's characters.
[[nodiscard]] std::vector<int> bodies_of(const Character& character, const Clip& clip);

/// The joints whose own tracks hold the travel of one of `bodies` over `frames`: first the body or a root above it,
/// then any foot or control beside them.
[[nodiscard]] std::vector<int> find_travellers(const Skeleton& skeleton, const Clip& clip, Run frames, int body,
                                               const std::vector<int>& bodies);

/// `duration` seconds of a closed loop with no calibration frame, from the time `from` on. Each lap starts where the
/// one before it ended.
[[nodiscard]] Clip play_cycle(const Character& character, const Clip& cycle, double from, double duration, double fps);

/// The same loop, starting at `frame`. It is moved back to start where it did.
[[nodiscard]] Clip start_cycle_at(const Character& character, const Clip& cycle, int frame);

/// The frames of a loop on which a foot, or an animal's hind paw, lands after a full swing. They are rising.
[[nodiscard]] std::vector<int> find_landings(const Character& character, const BakedClip& baked, int side);

}  // namespace rigbake
