#pragma once

#include "rigbake/maths/signal.hpp"

namespace rigbake {

/// For a standard body: up to the knee. No error of a capture or a transfer puts it this deep into its floor.
constexpr double kPlungeM = 0.45;

/// The runs in which a body is under its floor on purpose, as when it rises from a grave or climbs out of a hole.
/// Nothing is asked of the ground there. `heights` are metres over the floor, for a standard body. One that never comes
/// up is only misplaced, and has none.
[[nodiscard]] std::vector<Run> find_plunges(const std::vector<double>& heights);

}  // namespace rigbake
