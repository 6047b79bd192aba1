#pragma once

#include "rigbake/body/character.hpp"

namespace rigbake {

// Last resorts for a skinned skeleton whose tree was not built as usual. Each warns of what it guesses.

/// Parents that hang each two limbs that are named as a pair from one bone, the nearer of the two that they hang from.
/// Empty if all of them do already.
[[nodiscard]] std::vector<int> join_pairs(const Character& character, Notes& notes);

/// For a body with legs and arms but no head: the roles of its trunk and limbs, if the tree starts at a head and runs
/// down the back. Else none.
[[nodiscard]] RoleMap roles_from_head_down(const Character& character, Notes& notes);

}  // namespace rigbake
