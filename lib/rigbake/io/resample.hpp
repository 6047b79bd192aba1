#pragma once

#include <span>
#include <vector>

#include "rigbake/anim/clip.hpp"

namespace rigbake {

enum class KeyMode { step, linear, cubic };

/// Keys as glTF stores them: `width` numbers each, and for `cubic` an in-tangent, a value and an out-tangent.
struct Keys {
    std::span<const float> times;  ///< Seconds, rising, in the file's own time.
    std::vector<float> values;
    int width = 1;
    KeyMode mode = KeyMode::linear;
};

/// The rate whose frames fall on all these keys, counted from `start`: the keys' own where they are evenly spaced,
/// else `usual` or another common rate. Keys that fit no rate get 60.
[[nodiscard]] double infer_rate(const std::vector<std::span<const float>>& key_times, double start, double usual);

/// A rate measured from rounded times, moved to the whole or NTSC rate that it is within `tolerance` (relative) of.
[[nodiscard]] double snap_rate(double rate, double tolerance);

/// Exporters give a property that holds still a first and a last key, which often differ by rounding alone. Sampling
/// that would cost a value on every frame, so it counts as still if no component changes by more than this: a millionth
/// of its largest, `size`, and of one unit at most, since far from the origin rounding is as large as real motion.
[[nodiscard]] double still_tolerance(double size);

[[nodiscard]] Channel<Vec3f> sample_vectors(const Keys& keys, const Clip& clip);
/// The keys hold x, y, z, w.
[[nodiscard]] Channel<Quatf> sample_rotations(const Keys& keys, const Clip& clip);
[[nodiscard]] std::vector<Channel<float>> sample_components(const Keys& keys, const Clip& clip);

}  // namespace rigbake
