#pragma once

#include "rigbake/anim/pose.hpp"
#include "rigbake/layers/aim/aim_target.hpp"

namespace rigbake {

/// A joint's world rotation times this is that of axes whose +Z pointed forward, and +Y up, in the rest pose.
[[nodiscard]] Quat face_axes(const Character& character, int joint);

/// What the head's turn starts from, with an entry for each frame.
struct HeadStart {
    int head = kNoJoint;
    int chest = kNoJoint;
    std::vector<double> weights;
    std::vector<Quat> animated;  ///< Its world rotation from before the layer, whose roll it keeps.
};

/// Turns the head to the target once the spine has turned, as far as it and the neck can.
void aim_head(const Aim& settings, const Character& character, const TargetPath& path, HeadStart start, Clip& clip);

/// What is left of the face's miss once the eyes have turned.
[[nodiscard]] double miss_of_eyes(double face_miss);

}  // namespace rigbake
