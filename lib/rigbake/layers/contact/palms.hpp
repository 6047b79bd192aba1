#pragma once

#include "rigbake/analyse/timeline.hpp"
#include "rigbake/world/ground.hpp"

namespace rigbake {

/// Turns each hand that bears weight onto its palm, and opens its fingers along the ground. The solve then brings it
/// down. A capture's wrist is too rough for that, and one with no fingers cannot show it.
void lay_palms(const Character& character, const Ground& ground, const Timeline& timeline, Clip& clip);

}  // namespace rigbake
