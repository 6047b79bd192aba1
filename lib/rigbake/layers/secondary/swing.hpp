#pragma once

#include "rigbake/layers/secondary/stage.hpp"

namespace rigbake {

/// Steps a second, whatever the clip's rate. A VRM's drag is given for a step, and its players mostly take this many.
constexpr double kSwingRate = 60;

/// A link's pendulum. In the stage's space.
struct Swing {
    Vec3 pivot{0};
    Vec3 bob{0};
    Vec3 move{0};             ///< Of the bob in the last step.
    Vec3 unswung{0};          ///< Where the bob would be if the link pointed as the clip has it.
    Quat turn = kNoRotation;  ///< Of the link from there.
    Vec3 centre{0};           ///< As in `LinkPose`.
    Quat centre_rotation = kNoRotation;
};

/// Each link as the stage has it now, and still.
[[nodiscard]] std::vector<Swing> start_swings(const SpringLayer& settings, const SpringChains& chains,
                                              const SpringStage& stage);

/// Takes them `seconds` on, to where the stage is now. `scale` is the character's against a standard one. Returns the
/// furthest that a bob has moved against its pivot, in shares of its length.
double step_swings(const SpringLayer& settings, const SpringChains& chains, double scale, double seconds,
                   SpringStage& stage, std::vector<Swing>& swings);

/// Moves them as one, with their velocities.
void carry_swings(const Affine& motion, std::vector<Swing>& swings);

}  // namespace rigbake
