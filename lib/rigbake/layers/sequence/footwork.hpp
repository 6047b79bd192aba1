#pragma once

#include "rigbake/layers/context.hpp"

namespace rigbake {

/// A foot in the world on each frame.
struct FootPath {
    std::vector<Vec3> balls;
    std::vector<Quat> rotations;
    std::vector<double> lifts;  ///< The metres of each height that a step at a join has added.
};

/// One stretch as it is played, before it is blended. It starts on the last frame of the one before.
struct PlayedFeet {
    int first = 0;               ///< The sequence's frame.
    std::vector<FootPath> feet;  ///< In the order of `legs_of`.
};

[[nodiscard]] PlayedFeet read_played_feet(const Character& character, const Clip& played, int first);

/// Takes each foot from one stretch into the next while it is in the air, and plants it wherever it bears. One that
/// stands in the wrong place for long takes a step.
void plant_through_joins(const std::vector<PlayedFeet>& stretches, int blend_frames, LayerContext& context,
                         BakedClip& baked);

}  // namespace rigbake
