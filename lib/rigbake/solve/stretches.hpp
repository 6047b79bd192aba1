#pragma once

#include "rigbake/solve/step.hpp"

namespace rigbake {

// A long clip is cut into stretches, which threads can solve at once. A few knots between two are left out, and the
// seam round them is solved afterwards. The cuts depend only on the problem, so the threads do not change the result.

/// The knots of each, in order. A loop or a short clip is one stretch.
[[nodiscard]] std::vector<Run> cut_into_stretches(const Problem& problem, const Correction& correction);

/// Gives the knots between two solved stretches a correction that joins them, and returns the knots of their seam.
Run bridge(Run before, Run after, Correction& correction);

}  // namespace rigbake
