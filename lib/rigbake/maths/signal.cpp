#include "rigbake/maths/signal.hpp"

#include "rigbake/maths/maths.hpp"

namespace rigbake {
namespace {

/// Filters values that repeat, by continuing them for `reach` frames at each end.
template <class Filter>
std::vector<double> across_seam(const std::vector<double>& values, int reach, Filter filter) {
    const int period = static_cast<int>(values.size()) - 1;
    if (period < 1) return values;
    std::vector<double> wide;
    for (int i = -reach; i <= period + reach; ++i) {
        const int own = (i % period + period) % period;
        wide.push_back(own == 0 ? std::max(values.front(), values.back()) : values[own]);
    }
    wide = filter(wide);
    return {wide.begin() + reach, wide.end() - reach};
}

}  // namespace

std::vector<double> moving_average(const std::vector<double>& values, double half_width) {
    const int count = static_cast<int>(values.size());
    half_width = std::min<double>(half_width, count - 1);
    if (half_width <= 0.5) return values;
    const auto mirrored = [&](int i) { return values[std::abs(i < count ? i : 2 * (count - 1) - i)]; };
    // Each frame stands for the half frame on either side of it; the outermost two count in part.
    const int whole = static_cast<int>(half_width - 0.5);
    const double part = half_width - 0.5 - whole;
    double sum = 0;
    for (int i = -whole; i <= whole; ++i) sum += mirrored(i);
    std::vector<double> result(count);
    for (int i = 0; i < count; ++i) {
        result[i] = (sum + part * (mirrored(i - whole - 1) + mirrored(i + whole + 1))) / (2 * half_width);
        sum += mirrored(i + whole + 1) - mirrored(i - whole);
    }
    return result;
}

std::vector<double> running_maximum(const std::vector<double>& values, int radius, bool loops) {
    if (loops) return across_seam(values, radius, [&](const auto& wide) { return running_maximum(wide, radius); });
    // Each pass widens the window by as much as it already spans.
    const int count = static_cast<int>(values.size());
    std::vector<double> result = values;
    std::vector<double> before;
    for (int reached = 0; reached < radius;) {
        const int step = std::min(reached + 1, radius - reached);
        before = result;
        for (int i = step; i < count; ++i) result[i] = std::max(result[i], before[i - step]);
        for (int i = 0; i + step < count; ++i) result[i] = std::max(result[i], before[i + step]);
        reached += step;
    }
    return result;
}

std::vector<double> upper_envelope(const std::vector<double>& values, int radius, bool loops) {
    if (loops) return across_seam(values, 2 * radius, [&](const auto& wide) { return upper_envelope(wide, radius); });
    // The two averages together reach exactly `radius` frames, so each peak keeps its height.
    const int first = radius / 2;
    return moving_average(moving_average(running_maximum(values, radius), first + 0.5), radius - first + 0.5);
}

std::vector<double> smooth_keeping_slope(const std::vector<double>& values, double half_width) {
    const int last = static_cast<int>(values.size()) - 1;
    const int pad = std::min(2 * static_cast<int>(std::ceil(half_width)), last);
    if (last < 2) return values;
    std::vector<double> wide;
    for (int i = pad; i > 0; --i) wide.push_back(2 * values.front() - values[i]);
    wide.insert(wide.end(), values.begin(), values.end());
    for (int i = 1; i <= pad; ++i) wide.push_back(2 * values.back() - values[last - i]);
    wide = moving_average(moving_average(wide, half_width), half_width);
    return {wide.begin() + pad, wide.end() - pad};
}

void limit_rate(std::vector<double>& values, double most) {
    const auto follow = [&](std::size_t from, std::size_t to) {
        values[to] = std::clamp(values[to], std::min(values[from], 0.0) - most, std::max(values[from], 0.0) + most);
    };
    for (std::size_t i = 1; i < values.size(); ++i) follow(i - 1, i);
    for (std::size_t i = values.size(); i-- > 1;) follow(i, i - 1);
}

double percentile(std::vector<double> values, double share) {
    if (values.empty()) return 0;
    const auto nth = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
    std::nth_element(values.begin(), nth, values.end());
    return *nth;
}

void unwrap_angles(std::vector<double>& angles) {
    for (std::size_t i = 1; i < angles.size(); ++i) angles[i] = angles[i - 1] + wrap_angle(angles[i] - angles[i - 1]);
}

}  // namespace rigbake
