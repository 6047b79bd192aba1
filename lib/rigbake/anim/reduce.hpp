#pragma once

#include <array>
#include <functional>

#include "rigbake/anim/clip.hpp"

namespace rigbake {

/// The frames that keep a key, for a joint's translation, rotation and scale. An empty list keeps them all.
using KeptFrames = std::array<std::vector<int>, 3>;

/// How a format plays the frames between a joint's keys. By default as glTF does: straight lines and slerp.
struct Playback {
    std::array<bool, 3> may_drop{true, true, true};
    /// The local rotation on `frame` when the keys around it are on frames `from` and `to`.
    std::function<Quat(int from, int to, int frame)> rotation;
};

/// Chooses keys so that on every frame each joint, and every point within 3 cm of it, plays within `tolerance_m` of
/// where it is in the world. `playback` has an entry for each joint, or none.
[[nodiscard]] std::vector<KeptFrames> reduce_keys(const Skeleton& skeleton, const Clip& clip, double tolerance_m,
                                                  const std::vector<Playback>& playback = {});

/// The values on `frames`, or all of them when that is empty.
template <class T>
[[nodiscard]] std::vector<T> on_frames(const std::vector<T>& values, const std::vector<int>& frames) {
    if (frames.empty() || values.size() == 1) return values;
    std::vector<T> kept;
    kept.reserve(frames.size());
    for (const int frame : frames) kept.push_back(values[frame]);
    return kept;
}

}  // namespace rigbake
