#pragma once

#include "rigbake/analyse/gait.hpp"

namespace rigbake {

// What the hips' height does to the knees. All in ground space.

/// How far a hip must go along `down` for `ankle` to be within `reach` of it.
[[nodiscard]] double needed_drop(const Vec3& hip, const Vec3& ankle, double reach, const Vec3& down);

/// The most that either knee's bend changes course within a thirtieth of a second, in radians.
[[nodiscard]] double sharpest_snap(const Gait& gait);

/// A knee that is pulled nearly straight for a moment snaps. Where one would by more than `allowed`, this adds a little
/// to the hips' `drop`. `reach` has the furthest that each leg extends at each pose.
void soften_snaps(const Gait& gait, const std::array<std::vector<double>, 2>& reach, const Vec3& down, double allowed,
                  std::vector<double>& drop);

}  // namespace rigbake
