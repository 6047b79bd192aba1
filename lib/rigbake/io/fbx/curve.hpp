#pragma once

#include "rigbake/io/fbx/record.hpp"

namespace rigbake::fbx {

// Bits of KeyAttrFlags.
constexpr std::int32_t kConstantKey = 0x2;
constexpr std::int32_t kLinearKey = 0x4;

/// A key, and the segment that runs from it to the next.
struct Key {
    enum class Shape : std::uint8_t { hold, hold_next, linear, cubic };

    double time = 0;  ///< Seconds from the take's start.
    float value = 0;
    Shape shape = Shape::linear;
    // The Bezier handles at this key: slopes in value a second, weights as shares of their segment's duration.
    float slope_in = 0;
    float slope_out = 0;
    float weight_in = 1.0F / 3;
    float weight_out = 1.0F / 3;
};

/// What a curve does outside its keys.
struct Extrapolation {
    char mode = 'C';            ///< Constant, Keep slope, Repeat, Mirror, or 'A' to repeat and accumulate.
    std::int64_t repeats = -1;  ///< Negative for no end.
};

struct KeyCurve {
    std::vector<Key> keys;
    Extrapolation before;
    Extrapolation after;
};

/// Reads an AnimationCurve, working out the tangents that the file leaves automatic.
[[nodiscard]] KeyCurve read_curve(const Record& record, std::int64_t start_ticks, double ticks_per_second);

/// The curve must have a key. `hint` is the key that the last call stopped at; it makes sampling in order fast.
[[nodiscard]] double evaluate(const KeyCurve& curve, double time, std::size_t& hint);

}  // namespace rigbake::fbx
