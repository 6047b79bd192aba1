#pragma once

#include "rigbake/io/asset.hpp"

namespace rigbake {

/// Turns a file whose character stands along another axis than +Y, by the way that its legs point throughout its clips
/// and, unless it is a BVH, in its node pose too. One that only lies down is left as it is. Returns whether it turned.
bool stand_upright(Asset& asset, Notes& notes);

}  // namespace rigbake
