#include "rigbake/layers/body_contact/bounded_fit.hpp"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

namespace rigbake {
namespace {

/// The upper triangle of a symmetric matrix, and the right-hand side.
struct NormalEquations {
    std::array<Unknowns, kUnknowns> matrix{};
    Unknowns right{};
    std::array<int, kUnknowns> ends{};  ///< Each row is zero from this column on.
};

/// The unknowns from `first` up to `end` are all that a bound depends on.
struct SlopeRange {
    int first = 0;
    int end = kUnknowns;
};

SlopeRange range_of(const Bound& bound) {
    SlopeRange range;
    while (range.end > 0 && bound.slopes[range.end - 1] == 0) --range.end;
    while (range.first < range.end && bound.slopes[range.first] == 0) ++range.first;
    return range;
}

/// Adds the bound as an equation, or takes it out again with a `sign` of -1.
void add_equation(NormalEquations& equations, const Bound& bound, SlopeRange range, double value, double sign) {
    for (int i = range.first; i < range.end; ++i) {
        if (bound.slopes[i] == 0) continue;
        const double weighted = sign * bound.stiffness * bound.slopes[i];
        equations.right[i] += weighted * value;
        for (int j = i; j < range.end; ++j) equations.matrix[i][j] += weighted * bound.slopes[j];
        equations.ends[i] = std::max(equations.ends[i], range.end);
    }
}

/// Gaussian elimination, which needs no pivoting on a positive definite matrix. Limbs hardly depend on each other, so
/// most of it is zeros that are passed over.
Unknowns solve_equations(NormalEquations equations) {
    auto& [matrix, right, ends] = equations;
    for (int i = 0; i < kUnknowns; ++i) {
        for (int j = i + 1; j < ends[i]; ++j) {
            if (matrix[i][j] == 0) continue;
            const double factor = matrix[i][j] / matrix[i][i];
            right[j] -= factor * right[i];
            for (int k = j; k < ends[i]; ++k) matrix[j][k] -= factor * matrix[i][k];
            ends[j] = std::max(ends[j], ends[i]);
        }
    }
    for (int i = kUnknowns; i-- > 0;) {
        for (int j = i + 1; j < ends[i]; ++j) right[i] -= matrix[i][j] * right[j];
        right[i] /= matrix[i][i];
    }
    return right;
}

enum class BoundSide : std::uint8_t { within, below, above };

}  // namespace

Unknowns fit_bounds(std::span<const Bound> bounds, const Unknowns& rest, const Unknowns& stiffness) {
    // After the first passes a bound is no longer let go, so that the set cannot go round in a circle.
    constexpr int kFreePasses = 4;
    constexpr int kMostPasses = 8;
    NormalEquations equations;
    for (int i = 0; i < kUnknowns; ++i) {
        equations.matrix[i][i] = stiffness[i];
        equations.right[i] = stiffness[i] * rest[i];
    }
    std::vector<BoundSide> sides(bounds.size(), BoundSide::within);
    std::vector<SlopeRange> ranges(bounds.size());
    std::transform(bounds.begin(), bounds.end(), ranges.begin(), range_of);
    Unknowns result{};
    for (int pass = 0; pass < kMostPasses; ++pass) {
        bool changed = pass == 0;
        for (std::size_t k = 0; k < bounds.size(); ++k) {
            const Bound& bound = bounds[k];
            const SlopeRange range = ranges[k];
            const double value = std::inner_product(result.begin() + range.first, result.begin() + range.end,
                                                    bound.slopes.begin() + range.first, 0.0);
            const BoundSide side =
                value < bound.low ? BoundSide::below : (value > bound.high ? BoundSide::above : BoundSide::within);
            if (side == sides[k] || (pass >= kFreePasses && sides[k] != BoundSide::within)) continue;
            const auto edge = [&](BoundSide broken) { return broken == BoundSide::below ? bound.low : bound.high; };
            if (sides[k] != BoundSide::within) add_equation(equations, bound, range, edge(sides[k]), -1);
            if (side != BoundSide::within) add_equation(equations, bound, range, edge(side), 1);
            sides[k] = side;
            changed = true;
        }
        if (!changed) break;
        result = solve_equations(equations);
    }
    return result;
}

}  // namespace rigbake
