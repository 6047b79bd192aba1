#pragma once

#include "rigbake/solve/body_solve.hpp"

namespace rigbake {

/// How walking legs are spared full extension and knee pops. One entry for each frame of the solve.
struct LegRelief {
    std::vector<double> drop;             ///< Metres that the body comes down.
    std::vector<std::vector<Vec3>> ends;  ///< By limb: its goal, drawn in where it does not pull.
};

/// The step of `solve_body` that sees the whole clip. A leg that pulls brings the body down; any other falls short.
[[nodiscard]] LegRelief relieve_legs(const Skeleton& skeleton, const Clip& clip, const BodySolve& solve);

/// How far `hip` must come straight down to be within `reach` of `ankle`, or as near as that brings it. Metres.
[[nodiscard]] double needed_drop(const Vec3& hip, const Vec3& ankle, double reach);

}  // namespace rigbake
