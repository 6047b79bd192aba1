#pragma once

#include "rigbake/anim/clip.hpp"
#include "rigbake/io/fbx/record.hpp"

namespace rigbake::fbx {

// Bits of KeyAttrFlags.
constexpr std::int32_t kConstantKey = 0x2;
constexpr std::int32_t kLinearKey = 0x4;
constexpr std::int32_t kCubicKey = 0x8;
constexpr std::int32_t kHoldNext = 0x100;  // On a constant key.
constexpr std::int32_t kTangentAuto = 0x100;
constexpr std::int32_t kTangentTcb = 0x200;
constexpr std::int32_t kTangentUser = 0x400;
constexpr std::int32_t kTangentBroken = 0x800;
constexpr std::int32_t kClamp = 0x1000;
constexpr std::int32_t kTimeIndependent = 0x2000;
constexpr std::int32_t kClampProgressive = 0x4000;
constexpr std::int32_t kWeightedOut = 0x1000000;
constexpr std::int32_t kWeightedNextIn = 0x2000000;

/// When the keys of a curve are. The curves of a baked take all share one of these.
struct KeyTimes {
    std::vector<double> seconds;  ///< From the take's start.
};

/// From an AnimationCurve record.
[[nodiscard]] KeyTimes read_key_times(const Record& curve, std::int64_t start_ticks, double ticks_per_second);

/// One value, or one for each frame. It is `stepped` when every key holds its value. The curve must have a key.
[[nodiscard]] Channel<double> sample_curve(const Record& curve, const KeyTimes& times,
                                           const std::vector<double>& frame_times);

}  // namespace rigbake::fbx
