#include "rigbake/solve/step.hpp"

namespace rigbake {
namespace {

/// The correction's acceleration costs this much of what its ease alone would give it. More would ring.
constexpr double kAccelerationShare = 0.375;

struct StepMaker {
    const Problem& problem;
    const Correction& correction;
    const StepScope& scope;
    StepBuffers& buffers;
    const std::vector<int>& firsts = problem.freedoms.group_starts;
    int group_count = problem.freedoms.group_count();

    [[nodiscard]] int knot_of(int sample) const { return sample == correction.knots ? 0 : sample; }
    [[nodiscard]] bool is_inside(int knot) const { return knot >= scope.knots.first && knot <= scope.knots.last; }
    [[nodiscard]] bool counts(int knot) const { return knot >= 0 && knot <= scope.knots.last; }
    [[nodiscard]] Groups groups_at(int knot) const {
        return is_inside(knot) ? scope.groups[knot - scope.knots.first] : 0;
    }
    /// The first column of a group at a knot, or -1 where it is held.
    [[nodiscard]] int start(int knot, int group) const {
        return is_inside(knot) ? buffers.starts[(knot - scope.knots.first) * group_count + group] : -1;
    }
    [[nodiscard]] int size_of(int group) const { return firsts[group + 1] - firsts[group]; }
    /// Seconds from a knot to the next.
    [[nodiscard]] double interval(int knot) const {
        return (problem.samples[knot + 1] - problem.samples[knot]) / problem.fps;
    }

    /// Calls `visit(column, values, count)` for each group of the row that is solved for.
    template <class Visit>
    void for_each_span(const Rows& rows, const Row& row, Visit visit) const {
        for (const Jacobian& jacobian : row.jacobians) {
            const int knot = knot_of(jacobian.sample);
            for_each_group(jacobian.groups & groups_at(knot), [&](int group) {
                visit(start(knot, group), &rows.values[jacobian.offset + firsts[group]], size_of(group));
            });
        }
    }
};

/// A whole loop is laid out from both ends towards its middle, so that the knots at its seam are neighbours too.
int lay_out_columns(const StepMaker& maker) {
    const int count = maker.scope.knots.length();
    const bool folds = maker.correction.loops && count == maker.correction.knots;
    maker.buffers.starts.assign(static_cast<std::size_t>(count) * maker.group_count, -1);
    maker.buffers.ends.assign(count, -1);
    int size = 0;
    for (int n = 0; n < count; ++n) {
        const int i = !folds ? n : (n % 2 == 0 ? n / 2 : count - 1 - n / 2);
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

/// Adds the square of a sum over some knots, for each unknown. `weight_of` gives an unknown's weight from its
/// stiffness.
template <std::size_t N, class Weight>
void add_stencil(const StepMaker& maker, const std::array<int, N>& knots, const std::array<double, N>& factors,
                 Weight weight_of) {
    Groups groups = 0;
    for (const int knot : knots) {
        if (!maker.counts(knot)) return;
        groups |= maker.groups_at(knot);
    }
    BandSystem& system = maker.buffers.system;
    for_each_group(groups, [&](int group) {
        std::array<int, N> starts;
        for (std::size_t a = 0; a < N; ++a) starts[a] = maker.start(knots[a], group);
        for (int k = 0; k < maker.size_of(group); ++k) {
            const int unknown = maker.firsts[group] + k;
            const double weight = weight_of(maker.problem.freedoms.unknowns[unknown]);
            double sum = 0;
            for (std::size_t a = 0; a < N; ++a) sum += factors[a] * maker.correction.values[unknown][knots[a]];
            for (std::size_t a = 0; a < N; ++a) {
                if (starts[a] < 0) continue;
                system.add_gradient(starts[a] + k, weight * factors[a] * sum);
                for (std::size_t b = 0; b < N; ++b) {
                    if (starts[b] >= starts[a])
                        system.add(starts[b] + k, starts[a] + k, weight * factors[a] * factors[b]);
                }
            }
        }
    });
}

/// The cost of the correction itself: its size, its speed and its acceleration.
void add_keeping(const StepMaker& maker) {
    const Correction& correction = maker.correction;
    const auto size = [](const Stiffness& own) { return 1 / (own.tolerance * own.tolerance); };
    const auto speed = [&](const Stiffness& own) { return size(own) * own.ease_s * own.ease_s; };
    const auto acceleration = [&](const Stiffness& own) {
        return speed(own) * own.ease_s * own.ease_s * kAccelerationShare;
    };
    for (int knot = std::max(maker.scope.knots.first - 2, 0); knot <= maker.scope.knots.last; ++knot) {
        const auto solves = [&](int steps) { return maker.groups_at(correction.knot_after(knot, steps)) != 0; };
        if (!solves(0) && !solves(1) && !solves(2)) continue;
        add_stencil<1>(maker, {knot}, {1}, size);
        for_each_group(maker.groups_at(knot), [&](int group) {
            const double damping = maker.scope.damping[(knot - maker.scope.knots.first) * maker.group_count + group];
            for (int k = 0, column = maker.start(knot, group); damping > 0 && k < maker.size_of(group); ++k, ++column)
                maker.buffers.system.add(column, column,
                                         damping * size(maker.problem.freedoms.unknowns[maker.firsts[group] + k]));
        });
        const int next = correction.knot_after(knot, 1);
        if (next < 0) continue;
        const double first = 1 / maker.interval(knot);
        add_stencil<2>(maker, {knot, next}, {-first, first}, speed);
        const int last = correction.knot_after(knot, 2);
        if (last < 0) continue;
        const double second = 1 / maker.interval(next);
        const double across = 2 / (1 / first + 1 / second);
        add_stencil<3>(maker, {knot, next, last}, {first * across, -(first + second) * across, second * across},
                       acceleration);
    }
}

bool is_in_scope(const StepMaker& maker, const Row& row) {
    Groups solved = 0;
    for (const Jacobian& jacobian : row.jacobians) {
        if (jacobian.sample < 0) continue;
        if (!maker.counts(maker.knot_of(jacobian.sample))) return false;
        solved |= jacobian.groups & maker.groups_at(maker.knot_of(jacobian.sample));
    }
    return solved != 0;
}

void add_row(const StepMaker& maker, const Rows& rows, const Row& row) {
    int first = INT32_MAX;
    int end = 0;
    maker.for_each_span(rows, row, [&](int column, const float* /*values*/, int count) {
        first = std::min(first, column);
        end = std::max(end, column + count);
    });
    std::vector<double>& dense = maker.buffers.row;
    dense.assign(end - first + kBandPadding, 0);
    maker.for_each_span(rows, row, [&](int column, const float* values, int count) {
        for (int k = 0; k < count; ++k) dense[column - first + k] += values[k];
    });
    maker.buffers.system.add_row(first, {dense.data(), static_cast<std::size_t>(end - first)}, row.residual,
                                 row.weight);
}

}  // namespace

void find_step(const Problem& problem, const Correction& correction, const Rows& rows, const StepScope& scope,
               StepBuffers& buffers, std::vector<float>& step, std::vector<SampleState>& states) {
    const StepMaker maker{problem, correction, scope, buffers};
    const int size = lay_out_columns(maker);
    if (size == 0) return;
    buffers.system.reset(find_last_rows(maker, size));
    add_keeping(maker);
    for (const Row& row : rows.list) {
        if (is_in_scope(maker, row)) add_row(maker, rows, row);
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
        if (row.bound < 0 || !is_in_scope(maker, row)) continue;
        double residual = row.residual;
        maker.for_each_span(rows, row, [&](int column, const float* values, int count) {
            for (int k = 0; k < count; ++k) residual += values[k] * change[column + k];
        });
        std::vector<int>& pushing = states[row.jacobians[0].sample].pushing;
        std::erase(pushing, row.bound);
        if (residual < 0) pushing.push_back(row.bound);
    }
}

}  // namespace rigbake
