#pragma once

#include "rigbake/analyse/gait.hpp"

namespace rigbake {

/// Marks the values at which `sign * angle` is a clear roll: it passes `clear`, or is on the slope down from one.
[[nodiscard]] std::vector<bool> find_rolls(const std::vector<double>& angles, double sign, double clear);

/// A pitch this large is a roll, and no noise.
constexpr double kClearRoll = 5 * kDegree;

/// For each foot and each of its poses: what it turns about on its way to the next, should it be down. It is read from
/// angles alone, so moving a foot does not change it.
[[nodiscard]] std::vector<std::vector<Phase>> read_phases(const Gait& gait);

/// The point that stays put in a phase.
[[nodiscard]] Pivot pivot_of(Phase phase);

}  // namespace rigbake
