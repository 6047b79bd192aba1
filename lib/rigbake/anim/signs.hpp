#pragma once

#include <span>

#include "rigbake/maths/maths.hpp"

namespace rigbake {

/// Negates rotations where needed, so that each is on the same side as the one before and blends go the short way.
void make_signs_continuous(std::span<Quatf> rotations);

}  // namespace rigbake
