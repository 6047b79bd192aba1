#pragma once

#include "rigbake/base/parallel.hpp"
#include "rigbake/solve/problem.hpp"

namespace rigbake {

struct Solved {
    std::vector<Miss> misses;  ///< What the terms had to give up.
    double largest = 0;        ///< The largest of the correction's unknowns, in its tolerance.
};

/// Finds the correction of least cost, and applies it to the clip that the problem was made for. A clip that meets
/// every term already is left as it is. A long one is shared among `spare` threads.
Solved solve(const Problem& problem, Clip& clip, SpareThreads* spare = nullptr);

/// By term, then by sample: whether the clip breaks one of its bounds there.
using BrokenBounds = std::vector<std::vector<std::uint8_t>>;
[[nodiscard]] BrokenBounds find_broken_bounds(const Problem& problem, const Clip& clip, SpareThreads* spare);

}  // namespace rigbake
