#pragma once

#include "rigbake/solve/linearisation.hpp"

namespace rigbake {

/// No joint turns further than a body's can, or than `performance` turns it on that frame. The joints in `obeyed` were
/// given their rotations by the user, and may.
[[nodiscard]] std::unique_ptr<Term> range_term(const Problem& problem, const Clip& performance,
                                               const std::vector<int>& obeyed = {});

}  // namespace rigbake
