#pragma once

#include "rigbake/bake/source.hpp"

namespace rigbake::bench {

constexpr int kJoints = 67;

/// The tall sample with more joints on its hands, and `clips` takes of its walk, each going on for `frames`. As in
/// capture, every joint turns and moves on every frame, and the end does not repeat the start.
[[nodiscard]] Subject make_capture(int frames, double fps, int clips);

/// Twenty seconds at 30 fps.
[[nodiscard]] const Subject& short_capture();

}  // namespace rigbake::bench
