#pragma once

#include "rigbake/layers/contact/foot_roll.hpp"
#include "rigbake/layers/contact/onto_ground.hpp"

namespace rigbake {

/// What is wanted of a gait's feet. The lists are by foot, then by pose.
struct FootPlan {
    const FootRoll* plants = nullptr;  ///< With none, each foot goes on sliding as it does.
    bool bears = true;                 ///< Its footsteps are put on their surfaces, and not only kept out of them.
    bool moved = false;                ///< The gait's feet are goals: the clip has them somewhere else.
    std::vector<std::vector<double>> rolls;  ///< The pitch that was added to a foot; or none.
    std::vector<std::vector<Phase>> phases;
    std::vector<std::vector<double>> clearances;
    Placement placement;
};

/// What other terms need to know of a foot's, for each frame.
struct FootInSolve {
    Part part;
    std::vector<bool> stepping;     ///< It is in a footstep.
    std::vector<bool> cleared;      ///< Its sole is kept out of the ground, and is its lowest skin.
    std::vector<float> clearances;  ///< The least height of its sole, in metres.
};

struct FeetInSolve {
    std::vector<FootInSolve> feet;
    /// For each frame, from 0 to 1: how far the body rests on the ground with some other part than its feet.
    std::vector<float> resting;

    [[nodiscard]] bool any_steps(int frame) const {
        return std::ranges::any_of(feet, [&](const FootInSolve& foot) { return foot.stepping[frame]; });
    }
};

/// The least height of each foot's sole on each pose of its swings. `clearance` is for mid-swing and a standard leg.
[[nodiscard]] std::vector<std::vector<double>> swing_clearances(double clearance, const Gait& gait);

/// Turns the clip's feet and toes as the gait has them, whose space is the world's.
void turn_feet(const Character& character, const Gait& gait, Clip& clip);

/// The gait's space is the world's, moving with the ground.
FeetInSolve add_foot_terms(const FootPlan& plan, const Gait& gait, const Clip& clip, Problem& problem);

}  // namespace rigbake
