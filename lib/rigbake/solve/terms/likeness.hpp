#pragma once

#include "rigbake/solve/linearisation.hpp"

namespace rigbake {

/// The trunk, the head and the limbs point nearly where `clip` has them point. Small changes are free, since the
/// correction's own cost sees to those; this is what makes a contact give way before the pose becomes another one. Legs
/// that climb a new ground have to be left out.
[[nodiscard]] std::unique_ptr<Term> likeness_term(const Problem& problem, const Clip& clip, bool with_legs);

}  // namespace rigbake
