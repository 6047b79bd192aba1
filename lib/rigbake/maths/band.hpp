#pragma once

#include <span>
#include <vector>

#include "rigbake/maths/simd/blocks.hpp"

namespace rigbake {

/// The normal equations of a least-squares problem in which each unknown meets only those near it in their order.
class BandSystem {
public:
    /// Starts from nothing. `last_rows` has, for each unknown, the last one that it meets.
    void reset(std::vector<int> last_rows);

    /// Adds `weight * (residual + row . x)^2`. The row's values are those of the unknowns from `first` on, and are
    /// followed in memory by `kBandPadding` zeros.
    void add_row(int first, std::span<const double> row, double residual, double weight);
    /// For doing the same by hand: an unknown's column of the matrix, from the diagonal down; and its gradient.
    [[nodiscard]] double* column(int unknown) { return &values_[unknown * stride_]; }
    void add_gradient(int unknown, double value) { right_[unknown] -= value; }

    /// The `x` of least cost, by Cholesky's method; empty if there is no single one. The system is used up.
    [[nodiscard]] std::span<const double> solve();

private:
    [[nodiscard]] BandView view();

    std::size_t size_ = 0;
    std::vector<int> last_rows_;  // With spare unknowns, to fill the last panel.
    std::ptrdiff_t stride_ = 0;
    std::vector<double> values_;
    std::vector<double> right_;
};

}  // namespace rigbake
