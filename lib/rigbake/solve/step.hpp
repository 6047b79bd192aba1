#pragma once

#include "rigbake/maths/band.hpp"
#include "rigbake/solve/linearisation.hpp"

namespace rigbake {

/// The unknowns over the clip. A knot is a sample that has its own: every one but the last of a loop.
struct Correction {
    int knots = 0;
    bool loops = false;
    std::vector<std::vector<float>> values;  ///< By unknown, then by sample.
    std::vector<Groups> changed;             ///< By knot: the groups that are not all zero.

    /// The knot `steps` on from another, or -1 past the end of a clip that is no loop.
    [[nodiscard]] int knot_after(int knot, int steps) const {
        const int other = knot + steps;
        if (other >= 0 && other < knots) return other;
        return loops ? (other % knots + knots) % knots : -1;
    }
};

/// Smoothness joins a knot to two on each side of it.
constexpr int kStencilKnots = 5;

/// One knot's rows in the cost of a correction, for an unknown of unit tolerance and ease.
struct Keeping {
    double size = 1;
    std::array<double, kStencilKnots> speed{};
    std::array<double, kStencilKnots> acceleration{};

    [[nodiscard]] bool joins(int other) const { return speed[other] != 0 || acceleration[other] != 0; }
};

/// For each of `knots`: that of the pelvis's shift, and that of every other unknown. Only `counted` knots count.
[[nodiscard]] std::vector<std::array<Keeping, 2>> keeping_of(const Problem& problem, const Correction& correction,
                                                             Run knots, Run counted);

/// What one Gauss-Newton step solves for.
struct StepScope {
    Run knots;
    Run counted;  ///< Those and the ones that are held. The rest are not solved yet, and count for nothing.
    std::vector<Groups> groups;  ///< For each of `knots`. Any others are held.
    /// For each of `knots`, then each group: how much dearer than a correction a step is.
    std::vector<float> damping;
    std::vector<std::array<Keeping, 2>> keeping;
};

/// Room that steps share.
struct StepBuffers {
    BandSystem system;
    std::vector<int> starts;  ///< For each of the scope's knots, then each group: its first column, or -1.
    std::vector<int> ends;    ///< For each knot: its last column.
    std::vector<double> row;  ///< All zero between its uses.
};

/// The change that minimises the rows' cost, with that of keeping the correction small and smooth. It is written to
/// `step`, for each of the scope's knots and then each unknown. The bounds that it leans on go into `states`.
void find_step(const Problem& problem, const Correction& correction, const Rows& rows, const StepScope& scope,
               StepBuffers& buffers, std::vector<float>& step, std::vector<SampleState>& states);

}  // namespace rigbake
