#pragma once

#include <span>

#include "rigbake/maths/maths.hpp"

namespace rigbake {

/// How a list of values goes on past one of its ends. Each way keeps a straight line straight.
enum class FilterEnd {
    fitted,   ///< As its own image through a line fitted to the last few, so that the end loses its jitter too.
    pinned,   ///< As its own image through the last, which then stays as it is.
    repeats,  ///< As the other end, moved by the difference between the two.
};

struct LowPass {
    double cutoff = 0.1;  ///< Cycles a frame, below one half.
    FilterEnd start = FilterEnd::fitted;
    FilterEnd end = FilterEnd::fitted;
};

/// A second-order Butterworth filter, run forwards and backwards so that it has no lag.
void low_pass(const LowPass& filter, std::span<Vec3> values);
void low_pass(const LowPass& filter, std::span<Quat> values);

}  // namespace rigbake
