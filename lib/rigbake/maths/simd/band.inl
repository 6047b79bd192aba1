// The kernels of kernels.hpp that work on a banded matrix. Each value is summed in one order, whatever the width.

HWY_BEFORE_NAMESPACE();
namespace rigbake::HWY_NAMESPACE {

// Columns are worked on in panels, and their rows a chunk at a time. The first chunk reaches above the
// diagonal, into the very end of the padding of the column before, which nothing else reads.
constexpr int kChunk = std::max(2 * kWideWidth, kBandPanel);
static_assert(kBandPanel % kWideWidth == 0 && kChunk + 2 * kBandPanel <= kBandPadding);

using Doubles = hn::Vec<WideTag>;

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

/// A chunk of one column's rows.
using Chunk = std::array<Doubles, kChunk / kWideWidth>;

HWY_INLINE Chunk load_chunk(const double* rows) {
    Chunk chunk;
    for (std::size_t v = 0; v < chunk.size(); ++v) chunk[v] = hn::LoadU(WideTag(), rows + v * kWideWidth);
    return chunk;
}
HWY_INLINE void store_chunk(const Chunk& chunk, double* rows) {
    for (std::size_t v = 0; v < chunk.size(); ++v) hn::StoreU(chunk[v], WideTag(), rows + v * kWideWidth);
}
HWY_INLINE Chunk times(Chunk chunk, double factor) {
    for (Doubles& rows : chunk) rows = rows * hn::Set(WideTag(), factor);
    return chunk;
}
HWY_INLINE Chunk less(Chunk chunk, const Chunk& other, double factor) {
    for (std::size_t v = 0; v < chunk.size(); ++v) chunk[v] = chunk[v] - other[v] * hn::Set(WideTag(), factor);
    return chunk;
}

/// The factor of a panel's own square, by row and column, with the reciprocals of its diagonal.
using Corner = std::array<std::array<double, kBandPanel>, kBandPanel>;

/// `columns[c]` has column `c` from the panel's first row on.
HWY_INLINE bool factor_corner(const std::array<std::array<double, kChunk>, kBandPanel>& columns, Corner& corner) {
    for (int c = 0; c < kBandPanel; ++c) {
        for (int r = c; r < kBandPanel; ++r) {
            double value = columns[c][r];
            for (int k = 0; k < c; ++k) value -= corner[r][k] * corner[c][k];
            if (r == c && !(value > 0 && value < HUGE_VAL)) return false;
            corner[r][c] = r == c ? 1 / std::sqrt(value) : value * corner[c][c];
        }
    }
    return true;
}

/// Cholesky's factor of the columns from `j` on. `from` is the first column that has a row as low as that.
HWY_INLINE bool factor_panel(const BandView& band, int j, int from) {
    // Row `i` of column `k` is at `values[k * step + i]`.
    const std::ptrdiff_t step = band.stride - 1;
    double* const panel = band.values + j * step;
    Corner corner{};
    for (int i = j; i <= band.last_rows[j + kBandPanel - 1]; i += kChunk) {
        while (from < j && band.last_rows[from] < i) ++from;
        Chunk a = load_chunk(panel + i);
        Chunk b = load_chunk(panel + step + i);
        Chunk c = load_chunk(panel + 2 * step + i);
        Chunk d = load_chunk(panel + 3 * step + i);
        for (const double* earlier = band.values + from * step; earlier < panel; earlier += step) {
            const Chunk rows = load_chunk(earlier + i);
            a = less(a, rows, earlier[j]);
            b = less(b, rows, earlier[j + 1]);
            c = less(c, rows, earlier[j + 2]);
            d = less(d, rows, earlier[j + 3]);
        }
        if (i == j) {
            std::array<std::array<double, kChunk>, kBandPanel> columns;
            store_chunk(a, columns[0].data());
            store_chunk(b, columns[1].data());
            store_chunk(c, columns[2].data());
            store_chunk(d, columns[3].data());
            if (!factor_corner(columns, corner)) return false;
        }
        a = times(a, corner[0][0]);
        b = times(less(b, a, corner[1][0]), corner[1][1]);
        c = times(less(less(c, a, corner[2][0]), b, corner[2][1]), corner[2][2]);
        d = times(less(less(less(d, a, corner[3][0]), b, corner[3][1]), c, corner[3][2]), corner[3][3]);
        store_chunk(a, panel + i);
        store_chunk(b, panel + step + i);
        store_chunk(c, panel + 2 * step + i);
        store_chunk(d, panel + 3 * step + i);
    }
    for (int c = 0; c < kBandPanel; ++c) panel[c * step + j + c] = corner[c][c];
    return true;
}

HWY_INLINE void substitute_forwards(const BandView& band, int j, double* x) {
    const WideTag wide;
    const std::ptrdiff_t step = band.stride - 1;
    const double* panel = band.values + j * step;
    std::array<double, kBandPanel> own{};
    for (int c = 0; c < kBandPanel; ++c) {
        own[c] = x[j + c];
        for (int k = 0; k < c; ++k) own[c] -= panel[k * step + j + c] * own[k];
        x[j + c] = own[c] *= panel[c * step + j + c];
    }
    for (int i = j + kBandPanel; i <= band.last_rows[j + kBandPanel - 1]; i += kWideWidth) {
        Doubles rows = hn::LoadU(wide, x + i);
        for (int c = 0; c < kBandPanel; ++c)
            rows = rows - hn::LoadU(wide, panel + c * step + i) * hn::Set(wide, own[c]);
        hn::StoreU(rows, wide, x + i);
    }
}

HWY_INLINE void substitute_backwards(const BandView& band, int j, double* x) {
    const WideTag wide;
    const std::ptrdiff_t step = band.stride - 1;
    const double* panel = band.values + j * step;
    for (int c = kBandPanel; c-- > 0;) {
        const double* column = panel + c * step;
        std::array<double, kBandPanel> sums{};  // Of every fourth row.
        for (int lane = 0; lane < kBandPanel; lane += kWideWidth) {
            Doubles sum = hn::Zero(wide);
            for (int i = j + kBandPanel + lane; i <= band.last_rows[j + c]; i += kBandPanel)
                sum = sum + hn::LoadU(wide, column + i) * hn::LoadU(wide, x + i);
            hn::StoreU(sum, wide, sums.data() + lane);
        }
        double own = x[j + c] - ((sums[0] + sums[1]) + (sums[2] + sums[3]));
        for (int r = kBandPanel; --r > c;) own -= column[j + r] * x[j + r];
        x[j + c] = own * column[j + c];
    }
}

inline bool solve_band(const BandView& band, double* right) {
    for (int j = 0, reaching = 0; j < band.size; j += kBandPanel) {
        while (band.last_rows[reaching] < j) ++reaching;
        if (!factor_panel(band, j, reaching)) return false;
        substitute_forwards(band, j, right);
    }
    for (int j = band.size - kBandPanel; j >= 0; j -= kBandPanel) substitute_backwards(band, j, right);
    return true;
}

}  // namespace rigbake::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
