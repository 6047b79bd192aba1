#pragma once

#include "rigbake/measure/timeline.hpp"

namespace rigbake {

enum class ForwardFrom { automatic, root, hips, vector };

struct ForwardRule {
    ForwardFrom from = ForwardFrom::automatic;
    Vec3 vector = kForward;  ///< World.
    double smoothing_s = 1;  ///< For the hips' heading.
};

/// Where a character stands and which way it faces: its own frame, with +Z ahead and +X to its left.
struct Stance {
    Vec3 origin{0};      ///< World, on the ground.
    double heading = 0;  ///< About +Y from the world's +Z. It never jumps by a turn from one frame to the next.

    [[nodiscard]] Vec3 to_world(const Vec3& point) const { return origin + yaw_rotation(heading) * point; }
};

/// One for each frame.
[[nodiscard]] std::vector<Stance> read_stances(const Character& character, const Clip& clip, const Timeline& timeline,
                                               const ForwardRule& rule);

}  // namespace rigbake
