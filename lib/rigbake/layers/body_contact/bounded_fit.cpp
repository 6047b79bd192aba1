#include "rigbake/layers/body_contact/bounded_fit.hpp"

#include <cstdint>
#include <numeric>
#include <vector>

namespace rigbake {
namespace {

/// The upper triangle of a symmetric matrix, and the right-hand side.
struct NormalEquations {
    std::array<Unknowns, kUnknowns> matrix{};
    Unknowns right{};
};

/// Adds the bound as an equation, or takes it out again with a `sign` of -1.
void add_equation(NormalEquations& equations, const Bound& bound, double value, double sign) {
    for (int i = 0; i < kUnknowns; ++i) {
        if (bound.slopes[i] == 0) continue;
        const double weighted = sign * bound.stiffness * bound.slopes[i];
        equations.right[i] += weighted * value;
        for (int j = i; j < kUnknowns; ++j) equations.matrix[i][j] += weighted * bound.slopes[j];
    }
}

/// Gaussian elimination, which needs no pivoting on a positive definite matrix. Limbs hardly depend on each other, so
/// most of it is zeros that are passed over.
Unknowns solve_equations(NormalEquations equations) {
    auto& [matrix, right] = equations;
    for (int i = 0; i < kUnknowns; ++i) {
        for (int j = i + 1; j < kUnknowns; ++j) {
            if (matrix[i][j] == 0) continue;
            const double factor = matrix[i][j] / matrix[i][i];
            right[j] -= factor * right[i];
            for (int k = j; k < kUnknowns; ++k) matrix[j][k] -= factor * matrix[i][k];
        }
    }
    for (int i = kUnknowns; i-- > 0;) {
        for (int j = i + 1; j < kUnknowns; ++j) right[i] -= matrix[i][j] * right[j];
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
    Unknowns result{};
    for (int pass = 0; pass < kMostPasses; ++pass) {
        bool changed = pass == 0;
        for (std::size_t k = 0; k < bounds.size(); ++k) {
            const Bound& bound = bounds[k];
            const double value = std::inner_product(result.begin(), result.end(), bound.slopes.begin(), 0.0);
            const BoundSide side =
                value < bound.low ? BoundSide::below : (value > bound.high ? BoundSide::above : BoundSide::within);
            if (side == sides[k] || (pass >= kFreePasses && sides[k] != BoundSide::within)) continue;
            const auto edge = [&](BoundSide broken) { return broken == BoundSide::below ? bound.low : bound.high; };
            if (sides[k] != BoundSide::within) add_equation(equations, bound, edge(sides[k]), -1);
            if (side != BoundSide::within) add_equation(equations, bound, edge(side), 1);
            sides[k] = side;
            changed = true;
        }
        if (!changed) break;
        result = solve_equations(equations);
    }
    return result;
}

}  // namespace rigbake
