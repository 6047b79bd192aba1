#pragma once

#include "rigbake/analyse/timeline.hpp"
#include "rigbake/base/parallel.hpp"
#include "rigbake/body/shape/touches.hpp"

namespace rigbake {

/// Finds what the body rests on and where it touches itself, and stores that in `clip.contacts` with the floor and the
/// footsteps. It does nothing to a clip that has them, or to a character with no legs.
void find_body_contacts(const Character& character, Clip& clip, const Timeline& timeline,
                        SpareThreads* spare = nullptr);

/// A part that bears on something, as reports list it.
struct BodyTouch {
    Part part;
    std::optional<Part> on;  ///< Otherwise the ground, or a support above it.
    bool above_ground = false;
    Run frames;
};

/// The other part's name, "ground", or "support".
[[nodiscard]] std::string surface_name(const BodyTouch& touch);

/// Those that the clip carries, but for its feet on the ground, by start time.
[[nodiscard]] std::vector<BodyTouch> list_body_contacts(const Clip& clip);

/// The floor under a clip that has footsteps found. Feet place it only roughly, so the level that the character was
/// modelled on is taken where that is near.
[[nodiscard]] Floor body_floor(const Character& character, const Clip& clip);

}  // namespace rigbake
