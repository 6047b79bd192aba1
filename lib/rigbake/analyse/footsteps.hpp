#pragma once

#include "rigbake/analyse/phases.hpp"

namespace rigbake {

// A gait's contacts as data of its clip, and as reports list them.

/// Replaces the clip's floor and footsteps by the gait's.
void store_footsteps(const Gait& gait, double leg_length, Clip& clip);
/// The same, with its `read_phases`.
void store_footsteps(const Gait& gait, const std::vector<std::vector<Phase>>& phases, double leg_length, Clip& clip);

/// Finds and stores them, unless the clip has them or the character has no legs.
void find_footsteps(const Character& character, Clip& clip, const Timeline& timeline, const GaitHints& hints = {});

/// The contacts of a clip that has been retargeted: `to_target` takes the source's world to the target's.
[[nodiscard]] Contacts carry_contacts(Contacts contacts, const Affine& to_target);

/// Gives the floor under an in-place clip the speed of the feet that step on it, from `first_frame` on. Feet that are
/// out of proportion to their legs do not go at the source's speed times the legs' scale.
void fit_floor_speed(const Character& character, int first_frame, Clip& clip);

struct PhaseSpan {
    Phase phase = Phase::flat;
    Run frames;  ///< A phase ends on the frame that the next starts on.
};

/// A foot's time on the ground, in the clip's own frames. One that crosses a loop's seam is listed as two.
struct Footstep {
    int side = 0;
    Run frames;
    std::vector<PhaseSpan> phases;
    Vec3 position{0};    ///< Of the ball, in the world, when the step starts.
    bool front = false;  ///< An animal's front paw.
};

struct Footsteps {
    Plane ground;
    Vec3 ground_velocity{0};
    std::vector<Footstep> steps;  ///< By start time.
};

/// Those that the clip carries.
[[nodiscard]] Footsteps list_footsteps(const Character& character, const Clip& clip);

}  // namespace rigbake
