#include "rigbake/maths/band.hpp"

#include "rigbake/maths/simd/kernels.hpp"

namespace rigbake {

void BandSystem::reset(std::vector<int> last_rows) {
    last_rows_ = std::move(last_rows);
    size_ = last_rows_.size();
    last_rows_.resize((size_ + kBandPanel - 1) / kBandPanel * kBandPanel, 0);
    int widest = 0;
    for (int j = 0, last = 0; j < std::ssize(last_rows_); ++j) {
        // The factor fills in what lies between.
        last = last_rows_[j] = std::max({last, last_rows_[j], j});
        widest = std::max(widest, last - j);
    }
    stride_ = widest + kBandPadding;
    values_.assign(last_rows_.size() * stride_, 0);
    right_.assign(last_rows_.size() + kBandPadding, 0);
    for (std::size_t spare = size_; spare < last_rows_.size(); ++spare) values_[spare * stride_] = 1;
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
    if (!kernels().solve_band(view(), right_.data())) return {};
    return {right_.data(), size_};
}

}  // namespace rigbake
