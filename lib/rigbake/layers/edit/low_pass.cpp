#include "rigbake/layers/edit/low_pass.hpp"

#include <vector>

namespace rigbake {
namespace {

/// The value at `at(0)` of the least-squares line through `at(0)` to `at(count - 1)`.
template <class At>
auto fitted_end(int count, At at) {
    auto sum = at(0) * 0.0;
    for (int k = 0; k < count; ++k) sum += at(k) * ((4.0 * count - 2 - 6 * k) / (count * (count + 1.0)));
    return sum;
}

/// What takes a cycle's first value to its last, applied `cycles` times.
Vec3 cycled(const Vec3& value, const Vec3& first, const Vec3& last, int cycles) {
    return value + (last - first) * static_cast<double>(cycles);
}
Quat cycled(Quat value, const Quat& first, const Quat& last, int cycles) {
    const Quat turn = cycles < 0 ? first * glm::conjugate(last) : last * glm::conjugate(first);
    for (int i = 0; i < std::abs(cycles); ++i) value = turn * value;
    return value;
}

template <class T>
void filter_values(const LowPass& filter, std::span<T> values) {
    // The filter forgets how it started within this many periods of its cutoff.
    constexpr double kSettlingPeriods = 3;
    // Two passes halve the power at this share of one pass's cutoff (Winter, Biomechanics of Human Movement).
    constexpr double kTwoPasses = 0.802;
    const int last = static_cast<int>(values.size()) - 1;
    if (last < 2) return;
    const int pad = static_cast<int>(std::ceil(kSettlingPeriods / filter.cutoff)) + 8;
    const int fitted = std::min(static_cast<int>(std::lround(0.5 / filter.cutoff)) + 1, last + 1);
    const T start =
        filter.start == FilterEnd::fitted ? fitted_end(fitted, [&](int k) { return values[k]; }) : values[0];
    const T end =
        filter.end == FilterEnd::fitted ? fitted_end(fitted, [&](int k) { return values[last - k]; }) : values[last];
    const bool repeats = filter.start == FilterEnd::repeats;
    std::vector<T> wide;
    wide.reserve(values.size() + 2 * static_cast<std::size_t>(pad));
    for (int i = -pad; i <= last + pad; ++i) {
        // The images through both ends repeat at twice the length.
        const int period = repeats ? last : 2 * last;
        const int own = (i % period + period) % period;
        const int cycles = (i - own) / period;
        if (repeats) {
            wide.push_back(cycled(values[own], start, end, cycles));
        } else {
            const T value =
                own == 0 ? start : (own < last ? values[own] : (own == last ? end : end * 2.0 - values[period - own]));
            wide.push_back(value + (end - start) * (2.0 * cycles));
        }
    }

    const double k = std::tan(kPi * filter.cutoff) / kTwoPasses;
    const double norm = 1 / (1 + std::numbers::sqrt2 * k + k * k);
    const double gain = k * k * norm;
    const double a1 = 2 * (k * k - 1) * norm;
    const double a2 = (1 - std::numbers::sqrt2 * k + k * k) * norm;
    for (int pass = 0; pass < 2; ++pass) {
        T x1 = wide[0];
        T x2 = x1;
        T y1 = x1;
        T y2 = x1;
        for (T& value : wide) {
            const T y = (value + x1 * 2.0 + x2) * gain - y1 * a1 - y2 * a2;
            x2 = std::exchange(x1, value);
            y2 = std::exchange(y1, y);
            value = y;
        }
        std::reverse(wide.begin(), wide.end());
    }
    std::copy_n(wide.begin() + pad, values.size(), values.begin());
}

}  // namespace

void low_pass(const LowPass& filter, std::span<Vec3> values) {
    filter_values(filter, values);
}

void low_pass(const LowPass& filter, std::span<Quat> values) {
    for (std::size_t i = 1; i < values.size(); ++i) {
        if (glm::dot(values[i - 1], values[i]) < 0) values[i] = -values[i];
    }
    filter_values(filter, values);
    for (Quat& value : values) value = glm::normalize(value);
}

}  // namespace rigbake
