#pragma once

#include "rigbake/solve/problem.hpp"

namespace rigbake {

/// The last step of the solve, on every frame: bends each limb by what its terms still lack, which is a millimetre or
/// two between the samples. A straight limb is left short rather than bent. Returns what is lacking after that.
std::vector<Miss> project(const Problem& problem, Clip& clip);

/// Fills the frames for which `known` is false from the nearest on each side for which it is true, fading to zero.
void fade_offsets(const Problem& problem, const std::vector<bool>& known, std::vector<Vec3f>& offsets);

/// The offsets that stop a point from slipping, and move it least. `slips[f]` is how far it goes from frame `f` to the
/// next, where `stays[f]`. They are in the world, or with `turns` false in axes that a loop does not turn.
[[nodiscard]] std::vector<Vec3f> offsets_against(const Problem& problem, const std::vector<bool>& stays,
                                                 const std::vector<Vec3f>& slips, bool turns = true);

}  // namespace rigbake
