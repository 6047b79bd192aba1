#pragma once

#include "rigbake/solve/terms/touches.hpp"

namespace rigbake {

/// A hand that is on or near the body, or the other hand, in the contacts is as near here, and at the matching place.
[[nodiscard]] std::unique_ptr<Term> self_touch_term(const Problem& problem, const Contacts& contacts);

}  // namespace rigbake
