#pragma once

#include "rigbake/body/character.hpp"

namespace rigbake {

/// A hat, hair or a belt may be a rigid mesh that hangs from no bone. Each of the `loose` meshes that lies on a part of
/// the body is hung from it, in the anatomy, and one that only touches the body gets a warning. What stands on the
/// ground, or on something that does, is scenery, but for a shoe, which gives its foot a sole.
void wear_meshes(Character& character, const Model& loose, Notes& notes);

}  // namespace rigbake
