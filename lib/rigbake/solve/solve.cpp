// Gauss-Newton over the whole clip, after Gleicher, "Retargetting Motion to New Characters" (1998). One-sided terms
// are an active set, and robust ones are reweighted at each step.

#include "rigbake/solve/solve.hpp"

#include "rigbake/solve/interpolate.hpp"
#include "rigbake/solve/project.hpp"
#include "rigbake/solve/stretches.hpp"

namespace rigbake {
namespace {

/// A long clip is solved a window at a time, which keeps the memory small. Each looks this far into the next, and so
/// ends as if it had seen all of it: where a foot lands depends on how it leaves, and on the step after that.
constexpr double kLookAheadS = 1.6;
constexpr int kLookAheadsAWindow = 7;
/// A correction reaches no further than this from where it is needed; a later step refines a nearer stretch.
constexpr double kReachS = 0.7;
constexpr double kRefinedS = 0.17;
constexpr double kCarries = 3;  ///< Times `Problem::settled`: a step of the body after which the arms are solved again.
/// Times `Problem::settled`, for an arm. Its tolerances are three times a leg's, and a hand's place shows as a foot's
/// does.
constexpr double kArmSettles = 0.3;
constexpr double kLongestStep = 25 * kDegree;
// A group's damping is multiplied by the first when a step undoes the one before, and by the second otherwise.
constexpr float kGrow = 4;
constexpr float kDecay = 0.8F;

/// Gives each entry the groups of those within `reach`.
std::vector<Groups> spread(std::vector<Groups> groups, int reach, bool wraps) {
    const int count = static_cast<int>(groups.size());
    for (int reached = 0; reached < reach;) {
        const int step = std::min(reached + 1, reach - reached);
        const std::vector<Groups> before = groups;
        for (int i = 0; i < count; ++i) {
            const int other = i + step;
            if (other >= count && !wraps) break;
            groups[i] |= before[other % count];
            groups[other % count] |= before[i];
        }
        reached += step;
    }
    return groups;
}

/// The groups in sets that no row joins, which can be solved apart: mostly the pelvis with the legs, and each arm.
std::vector<Groups> independent_sets(const Rows& rows, int group_count) {
    std::vector<Groups> sets;
    for (int group = 0; group < group_count; ++group) sets.push_back(Groups{1} << group);
    for (const Row& row : rows.list) {
        Groups joined = row.jacobians[0].groups | row.jacobians[1].groups;
        if ((sets[std::countr_zero(joined)] & joined) == joined) continue;
        for_each_group(joined, [&](int group) { joined |= sets[group]; });
        for_each_group(joined, [&](int group) { sets[group] = joined; });
    }
    std::ranges::sort(sets);
    sets.erase(std::unique(sets.begin(), sets.end()), sets.end());
    return sets;
}

/// What the stretches of one solve share. Each touches only its own samples.
struct Progress {
    Clip start;  ///< At the samples, and only the tracks that the correction changes.
    Clip corrected;
    Correction correction;
    std::vector<SampleState> states;
};

Progress start_progress(const Problem& problem, const Clip& clip) {
    Progress progress{{}, at_samples(clip, problem.samples), {}, std::vector<SampleState>(problem.samples.size())};
    progress.start.tracks.resize(clip.tracks.size());
    for (const Drive& drive : problem.freedoms.drives)
        progress.start.tracks[drive.joint] = progress.corrected.tracks[drive.joint];
    Groups free = 0;
    for (const Groups groups : problem.free) free |= groups;
    fill_driven_channels(problem.character.skeleton, problem.freedoms, free, progress.corrected);
    Correction& correction = progress.correction;
    correction.loops = problem.cycle_turn.has_value();
    correction.knots = problem.size() - (correction.loops ? 1 : 0);
    correction.values.assign(problem.freedoms.size(), std::vector<float>(problem.size(), 0));
    correction.changed.assign(correction.knots, 0);
    return progress;
}

/// Works on one stretch or seam.
class Solver {
public:
    Solver(const Problem& problem, Progress& progress)
        : problem_(problem),
          freedoms_(problem.freedoms),
          start_(progress.start),
          corrected_(progress.corrected),
          correction_(progress.correction),
          reach_(problem.samples_in(kReachS)),
          refined_(problem.samples_in(kRefinedS)),
          look_ahead_(problem.samples_in(kLookAheadS)),
          window_(kLookAheadsAWindow * look_ahead_),
          states_(progress.states),
          at_(problem, corrected_, states_, rows_) {
        block_.values.resize(freedoms_.size());
        for (const Stiffness& unknown : freedoms_.unknowns)
            per_tolerance_.push_back(static_cast<float>(1 / unknown.tolerance));
    }

    void solve_stretch(Run stretch) {
        for (int first = stretch.first; first <= stretch.last;) {
            const bool is_last = stretch.last - first < window_ * 3 / 2;
            const Run window{first, is_last ? stretch.last : first + window_ - 1};
            solve_window(window, {stretch.first, window.last}, first == stretch.first ? -1 : first + look_ahead_ - 1,
                         std::vector(window.length(), kAllGroups));
            first = window.last + 1 - (is_last ? 0 : look_ahead_);
        }
        if (!correction_.loops || wraps()) return;
        // A long loop's first window could not look back across the seam.
        std::vector<Groups> seam(correction_.knots, 0);
        seam[0] = kAllGroups;
        solve_window(stretch, stretch, 0, spread(std::move(seam), 2 * look_ahead_, true));
    }

    void solve_seam(Run seam) {
        for (int knot = seam.first - 1; knot <= seam.last + 1; ++knot) ever_changed_ |= correction_.changed[knot];
        solve_window(seam, {0, correction_.knots - 1}, (seam.first + seam.last) / 2,
                     std::vector(seam.length(), kAllGroups));
    }

    void mark_broken_bounds(Run knots, BrokenBounds& broken) {
        for (int first = knots.first; first <= knots.last; first += window_) {
            scope_.knots = {first, std::min(first + window_ - 1, knots.last)};
            linearise(std::vector(scope_.knots.length(), kAllGroups));
            for (const Row& row : rows_.list) {
                if (row.bound >= 0 && row.is_unmet) broken[row.bound >> kSlotBits][row.jacobians[0].sample] = 1;
            }
        }
    }

private:
    /// Of what is `live`, it is solved where a term is unmet, and round `edge`: the knot at which an earlier solve
    /// broke off, or -1.
    void solve_window(Run knots, Run counted, int edge, std::vector<Groups> live) {
        const auto count = static_cast<std::size_t>(knots.length());
        scope_ = {knots,
                  counted,
                  {},
                  std::vector<float>(count * freedoms_.group_count(), 0),
                  keeping_of(problem_, correction_, knots, counted)};
        last_step_.assign(count * freedoms_.size(), 0);
        std::vector<Groups> rough(count, 0);
        if (edge >= 0) rough[edge - knots.first] = correction_.changed[edge];
        rough = spread(std::move(rough), reach_, wraps());
        for (int steps = 0; steps < problem_.most_steps && std::ranges::any_of(live, std::identity()); ++steps) {
            linearise(live);
            const std::vector<Groups> sets = independent_sets(rows_, freedoms_.group_count());
            std::vector<Groups> solved = groups_to_solve(steps == 0 ? unmet_groups(sets) : live);
            for (std::size_t i = 0; steps == 0 && i < count; ++i)
                solved[i] = (solved[i] | (rough[i] & problem_.free[knots.first + i])) & live[i];
            step_.assign(last_step_.size(), 0);
            for (const Groups set : sets) {
                scope_.groups = solved;
                for (Groups& groups : scope_.groups) groups &= set;
                if (std::ranges::none_of(scope_.groups, std::identity())) continue;
                find_step(problem_, correction_, rows_, scope_, buffers_, step_, states_);
                limit_step(scope_.groups);
            }
            live = take_step(solved, sets);
        }
    }

    [[nodiscard]] bool wraps() const { return correction_.loops && scope_.knots.length() == correction_.knots; }

    /// Gathers the rows of the samples at which something is live, and of those beside them.
    void linearise(const std::vector<Groups>& live) {
        const Run knots = scope_.knots;
        const int last = std::min(knots.last + 1, problem_.size() - 1);
        if (knots.first > 0) states_[knots.first - 1].live = 0;
        states_[last].live = wraps() ? live[0] & problem_.free[0] : 0;
        for (int knot = knots.first; knot <= knots.last; ++knot)
            states_[knot].live = live[knot - knots.first] & problem_.free[knot];
        rows_.clear();
        for (int s = std::max(knots.first - 1, 0); s <= last;) {
            if (!at_.is_live(s, kAllGroups) && !at_.is_live(s + 1, kAllGroups) && !at_.is_live(s - 1, kAllGroups)) {
                ++s;
                continue;
            }
            const int count = at_.block.load(s, last - s + 1);
            for (int u = 0; u < freedoms_.size(); ++u) block_.values[u] = &correction_.values[u][s];
            for (int lane = 0; lane < count; ++lane) block_.headings[lane] = problem_.heading_at(at_.frame(lane));
            apply_correction(problem_.character.skeleton, freedoms_, ever_changed_, block_, at_.block, start_,
                             corrected_);
            at_.start_block(block_);
            for (int t = 0; t < std::ssize(problem_.terms); ++t) {
                at_.start_term(t);
                problem_.terms[t]->add_rows(at_);
            }
            s += count;
        }
    }

    /// Calls `visit(place, groups)` for each knot of the window that the row depends on.
    template <class Visit>
    void for_each_knot(const Row& row, Visit visit) const {
        for (const Jacobian& jacobian : row.jacobians) {
            const int knot = jacobian.sample == correction_.knots ? 0 : jacobian.sample;
            if (knot >= scope_.knots.first && knot <= scope_.knots.last)
                visit(knot - scope_.knots.first, jacobian.groups);
        }
    }

    static Groups whole_sets(Groups groups, const std::vector<Groups>& sets) {
        for (const Groups set : sets) groups |= (groups & set) != 0 ? set : 0;
        return groups;
    }

    /// The stretches that have something to correct.
    [[nodiscard]] std::vector<Groups> unmet_groups(const std::vector<Groups>& sets) const {
        std::vector<Groups> unmet(scope_.knots.length(), 0);
        std::vector<Groups> links(unmet.size(), 0);
        for (const Row& row : rows_.list) {
            if (row.is_unmet) for_each_knot(row, [&](int place, Groups groups) { unmet[place] |= groups; });
            const int from = row.jacobians[0].sample - scope_.knots.first;
            if (row.jacobians[1].sample >= 0 && from >= 0) links[from] |= row.jacobians[0].groups;
        }
        for (Groups& groups : unmet) groups = whole_sets(groups, sets);
        // A footprint can only shift as a whole.
        const int count = scope_.knots.length();
        const int steps = wraps() ? 2 * count : count - 1;
        const auto carry = [&](int link, int from, int to) {
            unmet[to % count] |= whole_sets(unmet[from % count] & links[link % count], sets);
        };
        for (int i = 0; i < steps; ++i) carry(i, i, i + 1);
        for (int i = steps; i-- > 0;) carry(i, i + 1, i);
        return spread(std::move(unmet), reach_, wraps());
    }

    /// Of the groups that are live, those that a row or an earlier step has near.
    [[nodiscard]] std::vector<Groups> groups_to_solve(const std::vector<Groups>& live) const {
        const int first = scope_.knots.first;
        std::vector<Groups> groups(live.size(), 0);
        for (const Row& row : rows_.list) for_each_knot(row, [&](int place, Groups own) { groups[place] |= own; });
        groups = spread(std::move(groups), reach_, wraps());
        for (int i = 0; i < std::ssize(groups); ++i)
            groups[i] = (groups[i] | correction_.changed[first + i]) & live[i] & problem_.free[first + i];
        return groups;
    }

    /// Calls `visit(unknown, place in a step)` for each unknown of some groups at a knot of the window.
    template <class Visit>
    void for_each_unknown(int knot, Groups groups, Visit visit) const {
        for_each_group(groups, [&](int group) {
            for (int u = freedoms_.group_starts[group]; u < freedoms_.group_starts[group + 1]; ++u)
                visit(u, knot * freedoms_.size() + u);
        });
    }

    /// Shortens a step that goes further than the rows can tell, evenly over the stretch that it reaches.
    void limit_step(const std::vector<Groups>& solved) {
        std::vector<double> lengths(solved.size(), kLongestStep);
        for (int i = 0; i < std::ssize(solved); ++i) {
            for_each_unknown(i, solved[i], [&](int u, int place) {
                if (u >= kShiftUnknowns || freedoms_.pelvis == kNoJoint)
                    lengths[i] = std::max<double>(lengths[i], std::abs(step_[place]));
            });
        }
        if (*std::ranges::max_element(lengths) == kLongestStep) return;
        if (wraps()) lengths.push_back(lengths.front());
        lengths = upper_envelope(lengths, reach_, wraps());
        for (int i = 0; i < std::ssize(solved); ++i)
            for_each_unknown(i, solved[i], [&](int /*u*/, int place) {
                step_[place] *= static_cast<float>(kLongestStep / lengths[i]);
            });
    }

    /// Adds the step to the correction, and returns what has to be looked at again.
    std::vector<Groups> take_step(const std::vector<Groups>& solved, const std::vector<Groups>& sets) {
        const Groups arms = freedoms_.limb_groups(ChainKind::arm);
        std::vector<Groups> moved(solved.size(), 0);
        for (int i = 0; i < std::ssize(solved); ++i) {
            const int knot = scope_.knots.first + i;
            bool carries_arms = false;
            for_each_group(solved[i], [&](int group) {
                float longest = 0;
                float onwards = 0;
                float turned = 0;
                for_each_unknown(i, Groups{1} << group, [&](int u, int place) {
                    const float tolerances = step_[place] * per_tolerance_[u];
                    longest = std::max(longest, std::abs(tolerances));
                    onwards += tolerances * last_step_[place] * per_tolerance_[u];
                    std::vector<float>& values = correction_.values[u];
                    values[knot] += last_step_[place] = step_[place];
                    if (group > 0) turned += step_[place] * step_[place];
                    if (correction_.loops && knot == 0) values.back() = values[0];
                });
                states_[knot].turned[group] += std::sqrt(turned);
                // A step that undoes the one before shows that the rows are far from linear there.
                float& damping = scope_.damping[i * freedoms_.group_count() + group];
                damping = onwards < -problem_.settled * problem_.settled ? kGrow * damping + 2 : damping * kDecay;
                if (longest > 0) correction_.changed[knot] |= Groups{1} << group;
                const bool is_arm = (arms >> group & 1U) != 0;
                if (longest > problem_.settled * (is_arm ? kArmSettles : 1)) moved[i] |= Groups{1} << group;
                carries_arms = carries_arms || (longest > kCarries * problem_.settled && !is_arm);
            });
            ever_changed_ |= correction_.changed[knot];
            // The arms go with the rest of the body, and keep out of it.
            moved[i] = carries_arms ? kAllGroups : whole_sets(moved[i], sets);
        }
        return spread(std::move(moved), refined_, wraps());
    }

    const Problem& problem_;
    const Freedoms& freedoms_;
    const Clip& start_;
    Clip& corrected_;
    Correction& correction_;
    Groups ever_changed_ = 0;
    int reach_;  // In knots.
    int refined_;
    int look_ahead_;
    int window_;
    std::vector<SampleState>& states_;
    Rows rows_;
    Linearisation at_;
    CorrectionBlock block_;
    StepScope scope_;
    StepBuffers buffers_;
    std::vector<float> step_;  // For each knot of the window, then each unknown.
    std::vector<float> last_step_;
    std::vector<float> per_tolerance_;  // By unknown.
};

}  // namespace

BrokenBounds find_broken_bounds(const Problem& problem, const Clip& clip, SpareThreads* spare) {
    Progress progress = start_progress(problem, clip);
    BrokenBounds broken(problem.terms.size(), std::vector<std::uint8_t>(problem.size(), 0));
    const std::vector<Run> stretches = cut_into_stretches(problem, progress.correction);
    parallel_for(spare, stretches.size(),
                 [&](std::size_t i) { Solver(problem, progress).mark_broken_bounds(stretches[i], broken); });
    for (std::size_t i = 1; i < stretches.size(); ++i)
        Solver(problem, progress).mark_broken_bounds({stretches[i - 1].last + 1, stretches[i].first - 1}, broken);
    return broken;
}

Solved solve(const Problem& problem, Clip& clip, SpareThreads* spare) {
    Solved solved;
    {
        Progress progress = start_progress(problem, clip);
        Correction& correction = progress.correction;
        const std::vector<Run> stretches = cut_into_stretches(problem, correction);
        parallel_for(spare, stretches.size(),
                     [&](std::size_t i) { Solver(problem, progress).solve_stretch(stretches[i]); });
        parallel_for(spare, stretches.size() - 1, [&](std::size_t i) {
            Solver(problem, progress).solve_seam(bridge(stretches[i], stretches[i + 1], correction));
        });
        apply_to_frames(problem, correction, clip);
        for (const SampleState& state : progress.states) {
            for (const auto& [groups, miss] : state.misses) add_miss(solved.misses, miss);
        }
        for (int u = 0; u < problem.freedoms.size(); ++u) {
            for (const float value : correction.values[u])
                solved.largest = std::max(solved.largest, std::abs(value) / problem.freedoms.unknowns[u].tolerance);
        }
    }
    for (const Miss& miss : project(problem, clip)) add_miss(solved.misses, miss);
    return solved;
}

}  // namespace rigbake
