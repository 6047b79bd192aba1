#pragma once

#include "rigbake/body/roles/attachment.hpp"
#include "rigbake/retarget/retarget.hpp"

namespace rigbake {

/// Where a target joint's anatomical axes come from: `share` of the way from one source joint's to another's.
struct RolePair {
    int target = kNoJoint;
    int from = kNoJoint;
    int to = kNoJoint;
    double share = 0;
};

/// By role, with the target's parents first. Spines, necks and fingers of other lengths are matched along the chain.
[[nodiscard]] std::vector<RolePair> pair_roles(const Character& source, const Character& target);

/// The same for the hips, spine, neck, head, jaw and tail alone.
[[nodiscard]] std::vector<RolePair> pair_trunks(const Character& source, const Character& target);

/// For each joint of the target, the source's of the same name, or kNoJoint. A joint of another character in the
/// target's file has none, nor has a mesh that stands by itself. With `loosely`, names may differ in case, separators
/// and prefix.
[[nodiscard]] std::vector<int> find_partners_by_name(const Character& source, const Character& target, bool loosely);

struct OtherPair {
    int source = kNoJoint;
    int target = kNoJoint;
};

/// The joints with no part in the body, such as props, face and cape: those in the map, and those named alike.
[[nodiscard]] std::vector<OtherPair> pair_others(const TransferSettings& settings, const Character& source,
                                                 const Character& target);

/// Whether both have one skeleton: the same names, bone lengths, bone axes and stance for the body.
[[nodiscard]] bool is_same_skeleton(const Character& source, const Character& target);

/// A target joint that takes `share` of the twist between a limb bone and its neighbour.
struct TwistJoint {
    int joint = kNoJoint;
    int bone = kNoJoint;
    int bone_end = kNoJoint;
    bool from_end = false;  ///< It follows the hand or foot; otherwise it holds back against the body.
    double share = 0;
};

[[nodiscard]] std::vector<TwistJoint> find_twist_joints(const Character& character);

}  // namespace rigbake
