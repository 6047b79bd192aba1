#pragma once

#include "rigbake/solve/terms/touches.hpp"

namespace rigbake {

/// Hands, forearms and shins are no further inside the rest of the body than the contacts say that the source's are.
[[nodiscard]] std::unique_ptr<Term> collision_term(const Problem& problem, const Contacts& contacts);

/// Hands and forearms are no further inside these kinds of part than in `Problem::earlier`.
[[nodiscard]] std::unique_ptr<Term> collision_term(const Problem& problem, const std::vector<PartKind>& kinds);

/// The groups that move for two parts to touch or to clear each other. An arm gets out of a leg's way or the trunk's.
[[nodiscard]] Groups movers_for(const Problem& problem, Part part, Part other);

}  // namespace rigbake
