#pragma once

#include <array>
#include <vector>

#include "rigbake/maths/maths.hpp"

namespace rigbake {

/// Cuts a roughly flat polygon, convex or not, into triangles with its winding. They index into `outline`.
[[nodiscard]] std::vector<std::array<std::size_t, 3>> triangulate(const std::vector<Vec3>& outline);

}  // namespace rigbake
