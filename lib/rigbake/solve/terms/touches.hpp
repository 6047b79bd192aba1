#pragma once

#include "rigbake/solve/linearisation.hpp"

namespace rigbake {

// What the terms that measure the skin share.

/// One for each sample, with no weight where there is no contact; or none at all.
using TouchTrack = std::vector<Touch>;

/// The touches of the contacts for which `wanted` is true.
[[nodiscard]] TouchTrack touches_at(const Problem& problem, const Contacts& contacts,
                                    const std::function<bool(const Contact&)>& wanted);

/// The widest gap at which a touch counts as met, on the standard body. It opens as the touch fades.
[[nodiscard]] double widest_gap(const Touch& touch);

/// The gap, zero or less, down to which a part may go into another, on the standard body. A fingertip that dips into
/// the source's skin only means a touch.
[[nodiscard]] double meant_overlap(const Touch& touch);

/// A touch of this weight is a contact, which is reported if it is given up.
constexpr float kFirmTouch = 0.9F;
/// On the standard body. Skin that is within this of where it should be still reads as touching.
constexpr double kUnseenGapM = 0.02;
/// Likewise. The skin between a part's probes is about this much nearer to a rounded solid than they are.
constexpr double kBetweenProbesM = 0.003;

}  // namespace rigbake
