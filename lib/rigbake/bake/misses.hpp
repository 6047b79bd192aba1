#pragma once

#include "rigbake/config/config.hpp"

namespace rigbake {

/// After the last layer: moves each missed goal to its time in the finished clip, leaves out those that a later layer
/// has mended or cut away, says which are past their limits, and warns of all that the rules do not turn off.
void settle_misses(const std::vector<CheckRule>& rules, const Character& character, const Path& file, BakedClip& baked,
                   Notes& notes);

}  // namespace rigbake
