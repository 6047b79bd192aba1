#pragma once

#include <vector>

namespace rigbake {

// Filters over one number a frame. Widths are in frames and may have a fraction, so that a filter given in seconds
// does the same at any frame rate.

/// The mean over `half_width` frames to each side. The ends are mirrored.
[[nodiscard]] std::vector<double> moving_average(const std::vector<double>& values, double half_width);

/// The largest within `radius` frames. With `loops`, the last value repeats the first and the filter runs across.
[[nodiscard]] std::vector<double> running_maximum(const std::vector<double>& values, int radius, bool loops = false);

/// A smooth curve that is nowhere below `values`, no higher than their peaks, and reaches 2 x `radius` from each.
[[nodiscard]] std::vector<double> upper_envelope(const std::vector<double>& values, int radius, bool loops = false);

/// Two moving averages. Past its ends a list goes on at its slope there, so that a steady rise is kept as it is.
[[nodiscard]] std::vector<double> smooth_keeping_slope(const std::vector<double>& values, double half_width);

/// Draws values towards zero, as little as will make none differ from its neighbour by more than `most`.
void limit_rate(std::vector<double>& values, double most);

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

/// `range` in pieces, with a new one at each frame after its first for which `starts(frame)` is true.
template <class Predicate>
[[nodiscard]] std::vector<Run> split_where(Run range, Predicate starts) {
    std::vector<Run> runs;
    for (int i = range.first; i <= range.last; ++i) {
        if (runs.empty() || starts(i)) runs.push_back({i, i});
        runs.back().last = i;
    }
    return runs;
}

/// Sets each value for which `known` is false on the line between its known neighbours, or to the nearest one.
template <class T, class Known>
void interpolate_gaps(std::vector<T>& values, Known known) {
    const int last = static_cast<int>(values.size()) - 1;
    for (const Run& gap : find_runs({0, last}, [&](int i) { return !known(i); })) {
        if (gap.length() > last) return;
        const T before = values[gap.first > 0 ? gap.first - 1 : gap.last + 1];
        const T after = gap.last < last ? values[gap.last + 1] : before;
        for (int i = gap.first; i <= gap.last; ++i)
            values[i] = before + (after - before) * ((i - gap.first + 1.0) / (gap.length() + 1));
    }
}

}  // namespace rigbake
