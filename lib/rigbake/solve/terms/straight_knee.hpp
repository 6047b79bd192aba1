#pragma once

#include "rigbake/solve/linearisation.hpp"

namespace rigbake {

/// A knee that the clip has nearly straight is not bent further. That shows as a limp long before it would on a bent
/// one.
[[nodiscard]] std::unique_ptr<Term> straight_knee_term(const Problem& problem, const Clip& clip);

}  // namespace rigbake
