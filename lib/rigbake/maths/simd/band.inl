// The kernels of kernels.hpp that work on a banded matrix. Each value is summed in one order, whatever the width.

HWY_BEFORE_NAMESPACE();
namespace rigbake::HWY_NAMESPACE {

static_assert(4 * kWideWidth <= kBandPadding);

inline void add_outer(const BandView& band, int first, const double* row, int count, double weight) {
    const WideTag wide;
    for (int j = 0; j < count; ++j) {
        if (row[j] == 0) continue;
        double* column = band.values + static_cast<std::ptrdiff_t>(first + j) * band.stride;
        const auto factor = hn::Set(wide, weight * row[j]);
        for (int i = 0; i < count - j; i += kWideWidth)
            hn::StoreU(hn::LoadU(wide, column + i) + factor * hn::LoadU(wide, row + j + i), wide, column + i);
    }
}

inline bool factor_band(const BandView& band) {
    const WideTag wide;
    const std::ptrdiff_t stride = band.stride;
    int reaching = 0;  // The first column that has a row as low as this one's diagonal.
    for (int j = 0; j < band.size; ++j) {
        double* column = band.values + j * stride;
        while (band.last_rows[reaching] < j) ++reaching;
        auto scale = hn::Zero(wide);
        double reciprocal = 0;
        for (int i = 0, from = reaching; i <= band.last_rows[j] - j; i += 4 * kWideWidth) {
            while (band.last_rows[from] < j + i) ++from;
            auto a = hn::LoadU(wide, column + i);
            auto b = hn::LoadU(wide, column + i + kWideWidth);
            auto c = hn::LoadU(wide, column + i + 2 * kWideWidth);
            auto d = hn::LoadU(wide, column + i + 3 * kWideWidth);
            // Row j of each earlier column in turn.
            for (const double* at = band.values + from * stride + (j - from); at < column; at += stride - 1) {
                const auto factor = hn::Set(wide, *at);
                a = a - factor * hn::LoadU(wide, at + i);
                b = b - factor * hn::LoadU(wide, at + i + kWideWidth);
                c = c - factor * hn::LoadU(wide, at + i + 2 * kWideWidth);
                d = d - factor * hn::LoadU(wide, at + i + 3 * kWideWidth);
            }
            if (i == 0) {
                const double pivot = hn::GetLane(a);
                if (!(pivot > 0 && pivot < HUGE_VAL)) return false;
                reciprocal = 1 / std::sqrt(pivot);
                scale = hn::Set(wide, reciprocal);
            }
            hn::StoreU(a * scale, wide, column + i);
            hn::StoreU(b * scale, wide, column + i + kWideWidth);
            hn::StoreU(c * scale, wide, column + i + 2 * kWideWidth);
            hn::StoreU(d * scale, wide, column + i + 3 * kWideWidth);
        }
        column[0] = reciprocal;
    }
    return true;
}

}  // namespace rigbake::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
