#pragma once

#include <array>
#include <span>

namespace rigbake {

/// As many as a posture has.
constexpr int kUnknowns = 26;
using Unknowns = std::array<double, kUnknowns>;

/// Asks that `slopes` times the unknowns lie between `low` and `high`.
struct Bound {
    Unknowns slopes{};
    double low = 0;
    double high = 0;
    double stiffness = 1;  ///< The cost of the square of the distance outside them.
};

/// The unknowns that cost least, where each also costs its `stiffness` times the square of its distance from `rest`.
/// Every such stiffness must be above zero. Least squares over the bounds that are broken, until that set settles.
[[nodiscard]] Unknowns fit_bounds(std::span<const Bound> bounds, const Unknowns& rest, const Unknowns& stiffness);

}  // namespace rigbake
