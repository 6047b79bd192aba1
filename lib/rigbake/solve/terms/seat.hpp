#pragma once

#include "rigbake/solve/terms/ground.hpp"

namespace rigbake {

/// A body that sits on something has its skin at that height above the ground, which each touch gives in legs.
[[nodiscard]] std::unique_ptr<Term> seat_term(const Problem& problem, Ground ground, TouchTrack seats);

}  // namespace rigbake
