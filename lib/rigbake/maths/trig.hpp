#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>

// Layers spend much of a frame in these functions. These minimax polynomials are within 1e-15 of the C library's, and
// unlike those they are inlined, and give the same bits on every processor.

#if defined(__GNUC__) && defined(NDEBUG)
#define RIGBAKE_ALWAYS_INLINE __attribute__((always_inline)) inline
#else
#define RIGBAKE_ALWAYS_INLINE inline
#endif

namespace rigbake {

struct SinCos {
    double sin = 0;
    double cos = 1;
};

[[nodiscard]] RIGBAKE_ALWAYS_INLINE SinCos sin_cos(double angle) {
    if (!(std::abs(angle) < 1e5)) return {std::sin(angle), std::cos(angle)};
    // A quarter turn in two parts, the first so short that its multiples are exact.
    constexpr double kQuarterHigh = 1.57079632673412561417;
    constexpr double kQuarterLow = 6.07710050650619224932e-11;
    const auto quarters = static_cast<std::int32_t>(angle * (2 / std::numbers::pi) + std::copysign(0.5, angle));
    const double t = angle - quarters * kQuarterHigh - quarters * kQuarterLow;
    const double u = t * t;
    const double uu = u * u;
    const double sin = t + t * u *
                               (-0.16666666666666666 + u * 0.008333333333330946 +
                                uu * (-0.00019841269836755419 + u * 2.7557316100836803e-06) +
                                uu * uu * (-2.5051131474663988e-08 + u * 1.5918101877910613e-10));
    const double cos = 1 + u * (-0.49999999999999967 + u * 0.0416666666666309 +
                                uu * (-0.0013888888882123468 + u * 2.4801582620892125e-05) +
                                uu * uu * (-2.75558549775607e-07 + u * 2.0665465121299355e-09));
    const auto quarter = static_cast<std::uint32_t>(quarters);
    const SinCos turned = (quarter & 1U) != 0 ? SinCos{cos, -sin} : SinCos{sin, cos};
    return (quarter & 2U) != 0 ? SinCos{-turned.sin, -turned.cos} : turned;
}

/// As std::atan2.
[[nodiscard]] inline double arc_tangent(double y, double x) {
    constexpr double kHalfTurn = std::numbers::pi;
    const double large = std::max(std::abs(x), std::abs(y));
    const double small = std::min(std::abs(x), std::abs(y));
    if (!(std::abs(x) + std::abs(y) < 1e300) || large == 0) return std::atan2(y, x);
    // The polynomial covers a sixteenth of a turn to each side, of zero or of an eighth.
    const bool past_sixteenth = small > (std::numbers::sqrt2 - 1) * large;
    const double t = past_sixteenth ? (small - large) / (small + large) : small / large;
    const double u = t * t;
    const double uu = u * u;
    const double low =
        -0.33333333333268444 + u * 0.19999999951119032 + uu * (-0.14285708226779323 + u * 0.11110823743672096);
    const double high =
        -0.09084168300355601 + u * 0.07605362622512436 + uu * (-0.06029672229421326 + u * 0.032995863918578255);
    double angle = t + t * u * (low + uu * uu * high) + (past_sixteenth ? kHalfTurn / 4 : 0);
    if (std::abs(y) > std::abs(x)) angle = kHalfTurn / 2 - angle;
    return std::copysign(x < 0 ? kHalfTurn - angle : angle, y);
}

}  // namespace rigbake
