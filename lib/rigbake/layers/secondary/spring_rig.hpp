#pragma once

#include <vector>

#include "rigbake/anim/skeleton.hpp"

namespace rigbake {

// The spring bones that a character's file declares, with the meanings that VRM gives them.

/// A capsule, which with both ends at one point is a sphere; or a plane. In its joint's space, metres.
struct SpringCollider {
    int joint = kNoJoint;
    Vec3 start{0};
    Vec3 end{0};  ///< For a plane, its normal.
    double radius = 0;
    bool is_plane = false;
    bool keeps_inside = false;
};

struct SpringBone {
    int joint = kNoJoint;
    Vec3 tail{0};          ///< In the joint's space.
    double stiffness = 1;  ///< Metres that the tail is drawn back along its bone, for each second of a step.
    Vec3 gravity{0};       ///< Likewise, in the world.
    double drag = 0.4;     ///< The share of its velocity that it loses in a step.
    double radius = 0;
    int centre = kNoJoint;       ///< The joint whose motion it does not feel.
    std::vector<int> colliders;  ///< In the order in which they act.
};

struct SpringRig {
    std::vector<SpringBone> bones;
    std::vector<SpringCollider> colliders;
};

}  // namespace rigbake
