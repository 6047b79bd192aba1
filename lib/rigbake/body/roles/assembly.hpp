#pragma once

#include "rigbake/body/character.hpp"

namespace rigbake {

/// Parents that join all skinned bones into one tree, whatever the roles. Empty when they are one already.
[[nodiscard]] std::vector<int> assemble_body(const Character& character);

}  // namespace rigbake
