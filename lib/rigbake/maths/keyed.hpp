#pragma once

#include <algorithm>
#include <vector>

#include "rigbake/maths/maths.hpp"

namespace rigbake {

enum class Interpolation { smooth, linear, step };

/// A key this close after a frame counts as on it: 0.1 s and frame 3 of 30 differ only by rounding.
constexpr double kKeyTimeTolerance = 1e-6;

/// A value of a config that is constant (one key) or changes over time. It holds before and after its keys.
template <class T>
struct Keyed {
    struct Key {
        double time = 0;  ///< Seconds from the clip's start, rising.
        T value{};
    };
    std::vector<Key> keys;
    Interpolation interpolation = Interpolation::smooth;

    Keyed() : keys(1) {}
    explicit Keyed(T constant) : keys{{0, std::move(constant)}} {}
};

/// Where a time falls among keys: `amount` of the way from key `from` to key `to`.
struct KeySpan {
    std::size_t from = 0;
    std::size_t to = 0;
    double amount = 0;
};

template <class T>
[[nodiscard]] KeySpan span_at(const Keyed<T>& keyed, double time) {
    const auto& keys = keyed.keys;
    const auto after = std::upper_bound(keys.begin(), keys.end(), time + kKeyTimeTolerance,
                                        [](double t, const auto& key) { return t < key.time; });
    if (after == keys.begin()) return {};
    const auto from = static_cast<std::size_t>(after - keys.begin()) - 1;
    if (after == keys.end() || keyed.interpolation == Interpolation::step) return {from, from, 0};
    return {from, from + 1, std::max(0.0, (time - keys[from].time) / (after->time - keys[from].time))};
}

/// The slope at a key between segments of the given slopes: level at a peak, and never steep enough to overshoot.
[[nodiscard]] inline double key_slope(double before, double after) {
    return before * after > 0 ? 2 * before * after / (before + after) : 0;
}

[[nodiscard]] inline Vec3 key_slope(const Vec3& before, const Vec3& after) {
    return {key_slope(before.x, after.x), key_slope(before.y, after.y), key_slope(before.z, after.z)};
}

/// A cubic from `a` to `b`; the slopes are per unit of `u`.
template <class T>
[[nodiscard]] T hermite(const T& a, const T& slope_a, const T& b, const T& slope_b, double u) {
    return a + (b - a) * (u * u * (3 - 2 * u)) + slope_a * (u * (u - 1) * (u - 1)) + slope_b * (u * u * (u - 1));
}

/// For numbers and vectors. `smooth` eases out of the first key and into the last, and flows through the others.
template <class T>
[[nodiscard]] T value_at(const Keyed<T>& keyed, double time) {
    const auto& keys = keyed.keys;
    if (keys.size() == 1) return keys[0].value;
    const KeySpan span = span_at(keyed, time);
    const T& a = keys[span.from].value;
    const T& b = keys[span.to].value;
    if (span.from == span.to) return a;
    if (keyed.interpolation == Interpolation::linear) return blend(a, b, span.amount);
    const auto secant = [&](std::size_t i) {
        return (keys[i + 1].value - keys[i].value) / (keys[i + 1].time - keys[i].time);
    };
    const auto slope = [&](std::size_t i) {
        return i == 0 || i + 1 == keys.size() ? T(0) : key_slope(secant(i - 1), secant(i));
    };
    const double length = keys[span.to].time - keys[span.from].time;
    return hermite<T>(a, slope(span.from) * length, b, slope(span.to) * length, span.amount);
}

}  // namespace rigbake
