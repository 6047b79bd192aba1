#include "rigbake/solve/stretches.hpp"

namespace rigbake {
namespace {

constexpr int kStretchKnots = 1100;
constexpr int kGapKnots = kStencilKnots - 1;  ///< So that two stretches look at none of the same samples.
constexpr int kSeamKnots = 64;                ///< On each side of a gap.

Run seam_round(Run gap) {
    return {gap.first - kSeamKnots, gap.last + kSeamKnots};
}

}  // namespace

std::vector<Run> cut_into_stretches(const Problem& problem, const Correction& correction) {
    std::vector<Run> stretches{{0, correction.knots - 1}};
    for (int cut = kStretchKnots; !correction.loops && cut + kStretchKnots <= correction.knots;) {
        const Run gap{cut, cut + kGapKnots - 1};
        // Each side would put a foot that stands through the whole seam in a place of its own.
        const auto ties_seam = [&](const std::unique_ptr<Term>& term) { return term->ties(seam_round(gap)); };
        if (std::ranges::any_of(problem.terms, ties_seam)) {
            cut += kSeamKnots;
            continue;
        }
        stretches.back().last = gap.first - 1;
        stretches.push_back({gap.last + 1, correction.knots - 1});
        cut += kStretchKnots;
    }
    return stretches;
}

Run bridge(Run before, Run after, Correction& correction) {
    const Run gap{before.last + 1, after.first - 1};
    for (std::vector<float>& values : correction.values) {
        for (int knot = gap.first; knot <= gap.last; ++knot) {
            const double share = (knot - before.last) / (gap.length() + 1.0);
            values[knot] = static_cast<float>(blend(values[before.last], values[after.first], share));
        }
    }
    std::fill_n(correction.changed.begin() + gap.first, gap.length(),
                correction.changed[before.last] | correction.changed[after.first]);
    return seam_round(gap);
}

}  // namespace rigbake
