#pragma once

#include "rigbake/analyse/timeline.hpp"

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

/// The heading of a joint that has turned by `turn` from the rest pose. It is read from the joint's left axis, which
/// stays level through a bow or a forward roll, and from its forward axis when it lies on its side.
[[nodiscard]] double turned_heading(const Quat& turn, const Vec3& rest_forward);

/// The same through a motion, with no jumps. While the joint is far from upright, its heading changes only by how it
/// turns about the vertical, so that no roll, cartwheel or somersault turns it round.
[[nodiscard]] std::vector<double> turned_headings(const std::vector<Quat>& turns, const Vec3& rest_forward);

/// One for each frame.
[[nodiscard]] std::vector<Stance> read_stances(const Character& character, const Clip& clip, const Timeline& timeline,
                                               const ForwardRule& rule);

}  // namespace rigbake
