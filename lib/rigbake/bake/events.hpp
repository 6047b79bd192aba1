#pragma once

#include "rigbake/layers/context.hpp"

namespace rigbake {

/// What an engine needs for footstep sounds, sync markers and distance matching.
struct MotionEvents {
    struct Step {
        int side = 0;
        double start = 0;  ///< Seconds from the clip's start.
        double end = 0;
    };
    std::vector<Step> footsteps;  ///< By start time. One that crosses a loop's seam is listed as two.
    // One value a frame.
    std::array<std::vector<float>, 2> contact;  ///< By side: 1 while the foot is down, else 0. Empty without legs.
    std::vector<float> speed;     ///< Metres a second over the ground, which moves under an in-place clip.
    std::vector<float> distance;  ///< Metres along the path since the first frame.
};

/// Finds the clip's footsteps too, if no layer has.
[[nodiscard]] MotionEvents find_events(const Character& character, BakedClip& baked);

}  // namespace rigbake
