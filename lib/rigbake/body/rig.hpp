#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "rigbake/anim/skeleton.hpp"

namespace rigbake {

constexpr std::array<const char*, 2> kSideNames{"left", "right"};
constexpr std::array<const char*, 5> kFingerNames{"thumb", "index", "middle", "ring", "little"};
/// An animal's front toes are this finger.
constexpr std::size_t kMiddleFinger = 2;

/// One side of the body. A role that no joint plays is kNoJoint.
struct Side {
    int upper_leg = kNoJoint;
    int lower_leg = kNoJoint;
    int foot = kNoJoint;
    int toes = kNoJoint;
    int shoulder = kNoJoint;
    int upper_arm = kNoJoint;
    int lower_arm = kNoJoint;
    int hand = kNoJoint;
    int eye = kNoJoint;
    std::array<std::vector<int>, kFingerNames.size()> fingers;  ///< Each from the hand outwards.

    [[nodiscard]] bool has_leg() const { return std::min({upper_leg, lower_leg, foot}) != kNoJoint; }
    [[nodiscard]] bool has_arm() const { return std::min({upper_arm, lower_arm, hand}) != kNoJoint; }
};

/// The joint that plays each role.
struct Rig {
    int root = kNoJoint;  ///< On the ground, above the hips in the tree; it carries root motion.
    int hips = kNoJoint;
    std::vector<int> spine;  ///< From the hips up.
    std::vector<int> neck;
    int head = kNoJoint;
    int jaw = kNoJoint;
    std::vector<int> tail;      ///< From the hips outwards.
    std::array<Side, 2> sides;  ///< Left, then right.
    bool quadruped = false;     ///< It stands on its arms too: they are its front legs, and its hands their paws.

    [[nodiscard]] bool has_legs() const { return sides[0].has_leg() && sides[1].has_leg(); }
    [[nodiscard]] bool has_upper_arms() const { return std::min(sides[0].upper_arm, sides[1].upper_arm) != kNoJoint; }
};

/// A role by its name in configs and reports.
struct Role {
    std::string name;
    bool is_list = false;
    std::vector<int> joints;
};

/// Every role, whether or not a joint plays it.
[[nodiscard]] std::vector<Role> roles_of(const Rig& rig);

/// Joints by role name. An empty list says that no joint plays the role.
using RoleMap = std::map<std::string, std::vector<int>>;

void set_roles(Rig& rig, const RoleMap& roles);

/// Half way between a left joint and its right one, in a pose of world transforms.
[[nodiscard]] inline Vec3 middle_of(const std::vector<Affine>& pose, const Rig& rig, int Side::*joint) {
    return (pose[rig.sides[0].*joint].position + pose[rig.sides[1].*joint].position) / 2.0;
}

}  // namespace rigbake
