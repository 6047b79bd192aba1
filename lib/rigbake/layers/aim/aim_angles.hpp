#pragma once

#include "rigbake/layers/aim/aim.hpp"

namespace rigbake {

// How the aim's angles are kept from flipping. Each takes one value for each of `times`, in seconds. With `loops`, the
// end carries on into the start.

/// The heading of each direction. Near straight up or down, where it spins, it turns only a few times as fast as the
/// direction itself does.
[[nodiscard]] std::vector<double> steady_headings(const std::vector<Vec3>& directions, const std::vector<double>& times,
                                                  bool loops);

/// The roll of each of `axes` about its own +Z, from level. It too is kept from spinning when they look straight up.
[[nodiscard]] std::vector<double> steady_rolls(const std::vector<Quat>& axes, const std::vector<double>& times,
                                               bool loops);

/// Clamps yaws, easing into the limits over `soft_edge`. A target that passes behind is followed on the same side a
/// little past half a turn, so that it cannot flicker, and then the angle swings across at a human pace.
[[nodiscard]] std::vector<double> clamp_yaws(const std::vector<double>& yaws, const std::vector<double>& times,
                                             Range limits, double soft_edge, bool loops);

/// The share `weights` of each of `turns`, which are in the world. A share of a turn depends on which way round it is
/// taken. So each is followed the same way a little past half a turn, and then the result swings across smoothly.
[[nodiscard]] std::vector<Quat> partial_turns(const std::vector<Quat>& turns, const std::vector<double>& weights,
                                              const std::vector<Quat>& facings, const std::vector<double>& times,
                                              bool loops);

[[nodiscard]] double soft_clamp(double angle, Range limits, double soft_edge);

/// Where a target comes within `radius` of the origin of its `offsets` it has no useful direction. Those offsets, and
/// enough around them for a turn of the head, are replaced by an even turn from the one before to the one after.
void bridge_close_passes(std::vector<Vec3>& offsets, const std::vector<double>& times, double radius);

}  // namespace rigbake
