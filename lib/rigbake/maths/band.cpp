#include "rigbake/maths/band.hpp"

#include "rigbake/maths/simd/kernels.hpp"

namespace rigbake {

void BandSystem::reset(std::vector<int> last_rows) {
    last_rows_ = std::move(last_rows);
    int widest = 0;
    for (int j = 0, last = 0; j < std::ssize(last_rows_); ++j) {
        // The factor fills in what lies between.
        last = last_rows_[j] = std::max({last, last_rows_[j], j});
        widest = std::max(widest, last - j);
    }
    stride_ = widest + kBandPadding;
    values_.assign(last_rows_.size() * stride_, 0);
    right_.assign(last_rows_.size() + kBandPadding, 0);
}

BandView BandSystem::view() {
    return {values_.data(), static_cast<int>(stride_), static_cast<int>(last_rows_.size()), last_rows_.data()};
}

void BandSystem::add_row(int first, std::span<const double> row, double residual, double weight) {
    kernels().add_outer(view(), first, row.data(), static_cast<int>(row.size()), weight);
    const double force = weight * residual;
    for (std::size_t i = 0; i < row.size(); ++i) right_[first + i] -= force * row[i];
}

std::span<const double> BandSystem::solve() {
    if (!kernels().factor_band(view())) return {};
    const int size = static_cast<int>(last_rows_.size());
    for (int j = 0; j < size; ++j) {
        const double* column = &values_[j * stride_];
        double* x = &right_[j];
        const double own = x[0] *= column[0];
        for (int i = 1, rows = last_rows_[j] - j; i <= rows; ++i) x[i] -= column[i] * own;
    }
    for (int j = size; j-- > 0;) {
        const double* column = &values_[j * stride_];
        double* x = &right_[j];
        std::array<double, 4> sums{};  // Four at a time, since each would otherwise wait for the one before.
        for (int i = 1, rows = last_rows_[j] - j; i <= rows; i += 4) {
            for (int k = 0; k < 4; ++k) sums[k] += column[i + k] * x[i + k];
        }
        x[0] = (x[0] - (sums[0] + sums[1]) - (sums[2] + sums[3])) * column[0];
    }
    return {right_.data(), last_rows_.size()};
}

}  // namespace rigbake
