#pragma once

#include "rigbake/analyse/gait.hpp"

namespace rigbake {

/// For each pose of a contact, the pitch that the toes should have: 0 while they lie on the ground, and below 0 while
/// the foot stands on their tip. A foot with no toes has its own pitch.
[[nodiscard]] std::vector<double> toe_pitches(const Gait& gait, const FootMotion& foot, Run contact);

/// The phase between each pose of a contact and the next.
[[nodiscard]] std::vector<Phase> read_phases(const Gait& gait, const FootMotion& foot, Run contact,
                                             const std::vector<double>& toe_pitch);

/// The point that stays put in a phase.
[[nodiscard]] Pivot pivot_of(Phase phase);

struct PhaseSpan {
    Phase phase = Phase::flat;
    Run frames;  ///< A phase ends on the frame that the next starts on.
};

/// A foot's time on the ground, in the clip's own frames. One that crosses a loop's seam is listed as two.
struct Footstep {
    int side = 0;
    Run frames;
    std::vector<PhaseSpan> phases;
    Vec3 position{0};  ///< Of the ball, in the world, when the step starts.
};

/// What a clip's feet do, for reports.
struct Footsteps {
    Plane ground;
    Vec3 ground_velocity{0};
    std::vector<Footstep> steps;  ///< By start time.
};

/// By side, then contact.
using GaitPhases = std::array<std::vector<std::vector<Phase>>, 2>;

/// Of the feet as they are.
[[nodiscard]] GaitPhases read_phases(const Gait& gait);

[[nodiscard]] Footsteps list_footsteps(const Gait& gait, const GaitPhases& phases);

}  // namespace rigbake
