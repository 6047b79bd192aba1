#include "rigbake/solve/step.hpp"

#include <numeric>

namespace rigbake {
namespace {

/// The correction's acceleration costs this much of what its ease alone would give it. More would ring.
constexpr double kAccelerationShare = 0.375;

/// What the squares of an unknown, its speed and its acceleration cost.
struct KeepingWeights {
    double size = 0;
    double speed = 0;
    double acceleration = 0;
};

std::vector<KeepingWeights> keeping_weights(const Freedoms& freedoms) {
    std::vector<KeepingWeights> weights;
    weights.reserve(freedoms.unknowns.size());
    for (const auto& [tolerance, ease_s] : freedoms.unknowns) {
        const double size = 1 / (tolerance * tolerance);
        const double speed = size * ease_s * ease_s;
        weights.push_back({size, speed, speed * ease_s * ease_s * kAccelerationShare});
    }
    return weights;
}

struct StepMaker {
    const Problem& problem;
    const Correction& correction;
    const StepScope& scope;
    StepBuffers& buffers;
    const std::vector<int>& firsts = problem.freedoms.group_starts;
    int group_count = problem.freedoms.group_count();
    std::vector<KeepingWeights> weights = keeping_weights(problem.freedoms);
    Groups solved = std::accumulate(scope.groups.begin(), scope.groups.end(), Groups{0}, std::bit_or());

    [[nodiscard]] int knot_of(int sample) const { return sample == correction.knots ? 0 : sample; }
    [[nodiscard]] bool is_inside(int knot) const { return knot >= scope.knots.first && knot <= scope.knots.last; }
    [[nodiscard]] bool counts(int knot) const { return knot >= scope.counted.first && knot <= scope.counted.last; }
    [[nodiscard]] Groups groups_at(int knot) const {
        return is_inside(knot) ? scope.groups[knot - scope.knots.first] : 0;
    }
    /// The first column of a group at a knot, or -1 where it is held.
    [[nodiscard]] int start(int knot, int group) const {
        return is_inside(knot) ? buffers.starts[(knot - scope.knots.first) * group_count + group] : -1;
    }
    [[nodiscard]] int size_of(int group) const { return firsts[group + 1] - firsts[group]; }
};

/// A loop is laid out from a place at which two knots are held, since nothing joins across that. With no such place it
/// is laid out from both ends towards its middle, so that the knots at its seam are neighbours too.
int lay_out_columns(const StepMaker& maker) {
    const std::vector<Groups>& groups = maker.scope.groups;
    const int count = maker.scope.knots.length();
    int cut = 0;
    while (maker.correction.loops && count == maker.correction.knots && cut < count &&
           (groups[cut] | groups[(cut + 1) % count]) != 0)
        ++cut;
    const bool folds = cut == count;
    maker.buffers.starts.assign(static_cast<std::size_t>(count) * maker.group_count, -1);
    maker.buffers.ends.assign(count, -1);
    int size = 0;
    for (int n = 0; n < count; ++n) {
        const int i = !folds ? (cut + n) % count : (n % 2 == 0 ? n / 2 : count - 1 - n / 2);
        for_each_group(maker.scope.groups[i], [&](int group) {
            maker.buffers.starts[i * maker.group_count + group] = size;
            size += maker.size_of(group);
            maker.buffers.ends[i] = size - 1;
        });
    }
    return size;
}

/// Rows join a knot to those beside it, and smoothness joins each unknown to itself two knots away.
std::vector<int> find_last_rows(const StepMaker& maker, int size) {
    std::vector<int> last_rows(size);
    for (int knot = maker.scope.knots.first; knot <= maker.scope.knots.last; ++knot) {
        if (maker.groups_at(knot) == 0) continue;
        int beside = 0;
        for (const int steps : {-1, 0, 1}) {
            const int other = maker.correction.knot_after(knot, steps);
            if (maker.is_inside(other)) beside = std::max(beside, maker.buffers.ends[other - maker.scope.knots.first]);
        }
        for_each_group(maker.groups_at(knot), [&](int group) {
            const int farthest = std::max(maker.start(maker.correction.knot_after(knot, -2), group),
                                          maker.start(maker.correction.knot_after(knot, 2), group));
            for (int k = 0; k < maker.size_of(group); ++k)
                last_rows[maker.start(knot, group) + k] = std::max(beside, farthest < 0 ? 0 : farthest + k);
        });
    }
    return last_rows;
}

/// The cost of the correction itself: its size, its speed and its acceleration.
void add_keeping(const StepMaker& maker, int knot) {
    constexpr int kOwn = kStencilKnots / 2;
    if (maker.groups_at(knot) == 0) return;
    const int place = knot - maker.scope.knots.first;
    std::array<int, kStencilKnots> others{};
    for (int i = 0; i < kStencilKnots; ++i) others[i] = std::max(maker.correction.knot_after(knot, i - kOwn), 0);
    BandSystem& system = maker.buffers.system;
    for_each_group(maker.groups_at(knot), [&](int group) {
        const Keeping keeping = maker.scope.keeping[place][group == 0 ? 0 : 1];
        const double damping = maker.scope.damping[place * maker.group_count + group];
        const int own = maker.start(knot, group);
        // How far under the diagonal each other knot's same unknown is; negative where it is held or comes earlier.
        std::array<int, kStencilKnots> below{};
        for (int i = 0; i < kStencilKnots; ++i) below[i] = keeping.joins(i) ? maker.start(others[i], group) - own : -1;
        for (int u = maker.firsts[group], column = own; u < maker.firsts[group + 1]; ++u, ++column) {
            const KeepingWeights weights = maker.weights[u];
            const float* values = maker.correction.values[u].data();
            double* rows = system.column(column);
            double gradient = weights.size * keeping.size * values[knot];
            rows[0] += weights.size * (keeping.size + damping);
            for (int i = 0; i < kStencilKnots; ++i) {
                const double coupling =
                    weights.speed * keeping.speed[i] + weights.acceleration * keeping.acceleration[i];
                gradient += coupling * values[others[i]];
                if (below[i] >= 0) rows[below[i]] += coupling;
            }
            system.add_gradient(column, gradient);
        }
    });
}

/// A row's values for the unknowns that are solved for, as a run of columns for each group.
struct Spans {
    struct Span {
        int column;
        int count;
        const float* values;
    };
    std::array<Span, std::size_t{2} * kMostGroups> list;
    int size = 0;
    int first = 0;  ///< The first column of any,
    int end = 0;    ///< and the one after the last.
};

/// False if there are none, or the row reaches a knot that does not count.
bool find_spans(const StepMaker& maker, const Rows& rows, const Row& row, Spans& spans) {
    if (((row.jacobians[0].groups | row.jacobians[1].groups) & maker.solved) == 0) return false;
    spans.size = spans.end = 0;
    spans.first = INT32_MAX;
    for (const Jacobian& jacobian : row.jacobians) {
        if (jacobian.sample < 0) continue;
        const int knot = maker.knot_of(jacobian.sample);
        if (!maker.counts(knot)) return false;
        for_each_group(jacobian.groups & maker.groups_at(knot), [&](int group) {
            const int column = maker.start(knot, group);
            spans.list[spans.size++] = {column, maker.size_of(group),
                                        &rows.values[jacobian.offset + maker.firsts[group]]};
            spans.first = std::min(spans.first, column);
            spans.end = std::max(spans.end, column + maker.size_of(group));
        });
    }
    return spans.size > 0;
}

void add_row(const Row& row, const Spans& spans, StepBuffers& buffers) {
    const int width = spans.end - spans.first;
    std::vector<double>& dense = buffers.row;
    if (std::ssize(dense) < width + kBandPadding) dense.resize(width + kBandPadding, 0);
    for (const auto& [column, count, values] : std::span(spans.list.data(), spans.size)) {
        for (int k = 0; k < count; ++k) dense[column - spans.first + k] += values[k];
    }
    buffers.system.add_row(spans.first, {dense.data(), static_cast<std::size_t>(width)}, row.residual, row.weight);
    std::fill_n(dense.begin(), width, 0);
}

}  // namespace

std::vector<std::array<Keeping, 2>> keeping_of(const Problem& problem, const Correction& correction, Run knots,
                                               Run counted) {
    std::vector<std::array<Keeping, 2>> keeping(knots.length());
    const auto interval = [&](int knot) { return (problem.samples[knot + 1] - problem.samples[knot]) / problem.fps; };
    const double usual = problem.size() > 1 ? (problem.frames().length() - 1) / problem.fps / (problem.size() - 1) : 1;
    // Adds the square of a sum over knots that follow each other, from `first` on. It lasts for `seconds`.
    const auto add_square = [&](auto Keeping::*cost, int first, std::initializer_list<double> factors, double seconds) {
        const int count = static_cast<int>(factors.size());
        const double ease = problem.hips_ease[correction.knot_after(first, 1)];
        const double hips = ease * ease * (count > 2 ? ease * ease : 1);
        for (int a = 0; a < count; ++a) {
            const int place = correction.knot_after(first, a) - knots.first;
            for (int b = 0; b < count && place >= 0 && place < knots.length(); ++b) {
                const double weight = factors.begin()[a] * factors.begin()[b] * seconds / usual;
                (keeping[place][0].*cost)[kStencilKnots / 2 + b - a] += weight * hips;
                (keeping[place][1].*cost)[kStencilKnots / 2 + b - a] += weight;
            }
        }
    };
    for (int knot = std::max(knots.first - 2, counted.first); knot <= knots.last; ++knot) {
        const int next = correction.knot_after(knot, 1);
        if (next < 0 || next > counted.last) continue;
        const double first = interval(knot);
        add_square(&Keeping::speed, knot, {-1 / first, 1 / first}, first);
        const int last = correction.knot_after(knot, 2);
        if (last < 0 || last > counted.last) continue;
        const double second = interval(next);
        const double mean = (first + second) / 2;
        add_square(&Keeping::acceleration, knot,
                   {1 / (first * mean), -(1 / first + 1 / second) / mean, 1 / (second * mean)}, mean);
        if (next >= knots.first && next <= knots.last)
            keeping[next - knots.first][0].size = keeping[next - knots.first][1].size = mean / usual;
    }
    return keeping;
}

void find_step(const Problem& problem, const Correction& correction, const Rows& rows, const StepScope& scope,
               StepBuffers& buffers, std::vector<float>& step, std::vector<SampleState>& states) {
    const StepMaker maker{problem, correction, scope, buffers};
    const int size = lay_out_columns(maker);
    if (size == 0) return;
    buffers.system.reset(find_last_rows(maker, size));
    for (int knot = scope.knots.first; knot <= scope.knots.last; ++knot) add_keeping(maker, knot);
    Spans spans{};
    for (const Row& row : rows.list) {
        if (find_spans(maker, rows, row, spans)) add_row(row, spans, buffers);
    }
    const std::span<const double> change = buffers.system.solve();
    if (change.empty()) return;

    for (int knot = scope.knots.first; knot <= scope.knots.last; ++knot) {
        float* own = &step[static_cast<std::size_t>(knot - scope.knots.first) * problem.freedoms.size()];
        for_each_group(maker.groups_at(knot), [&](int group) {
            for (int k = 0; k < maker.size_of(group); ++k)
                own[maker.firsts[group] + k] = static_cast<float>(change[maker.start(knot, group) + k]);
        });
    }
    for (const Row& row : rows.list) {
        if (row.bound < 0 || !find_spans(maker, rows, row, spans)) continue;
        double residual = row.residual;
        for (const auto& [column, count, values] : std::span(spans.list.data(), spans.size)) {
            for (int k = 0; k < count; ++k) residual += values[k] * change[column + k];
        }
        std::vector<int>& pushing = states[row.jacobians[0].sample].pushing;
        std::erase(pushing, row.bound);
        if (residual < 0) pushing.push_back(row.bound);
    }
}

}  // namespace rigbake
