#pragma once

#include <vector>

namespace rigbake {

// Filters over one number a frame. Widths are in frames and may have a fraction, so that a filter given in seconds
// does the same at any frame rate.

/// The mean over `half_width` frames to each side. The ends are mirrored.
[[nodiscard]] std::vector<double> moving_average(const std::vector<double>& values, double half_width);

/// A smooth curve that is nowhere below `values`, no higher than their peaks, and reaches 2 x `radius` from each.
[[nodiscard]] std::vector<double> upper_envelope(const std::vector<double>& values, int radius);

/// The value that `share` (0 to 1) of the others lie below. 0 when there are none.
[[nodiscard]] double percentile(std::vector<double> values, double share);

/// Adds whole turns so that no angle is more than half a turn from the one before it.
void unwrap_angles(std::vector<double>& angles);

/// Frames `first` to `last`, both included.
struct Run {
    int first = 0;
    int last = 0;

    [[nodiscard]] int length() const { return last - first + 1; }
    bool operator==(const Run&) const = default;
};

/// The longest runs inside `range` in which `holds(frame)` is true.
template <class Predicate>
[[nodiscard]] std::vector<Run> find_runs(Run range, Predicate holds) {
    std::vector<Run> runs;
    for (int i = range.first; i <= range.last; ++i) {
        if (!holds(i)) continue;
        if (runs.empty() || runs.back().last != i - 1) runs.push_back({i, i});
        runs.back().last = i;
    }
    return runs;
}

}  // namespace rigbake
