#pragma once

#include "rigbake/body/character.hpp"

namespace rigbake {

// A blocky character has one bone for a whole leg or arm. Its anatomical skeleton has a knee or an elbow in the middle
// of that bone, so that it is retargeted and solved as any other is. On the way back to the file the limb is made
// straight again.

/// A bone that may be a whole limb.
struct OneBoneLimb {
    int bone = kNoJoint;
    int end = kNoJoint;  ///< A foot, a hand or an end marker, if it has one.
    Vec3 tip{0};         ///< Where it ends, in its own space.
    /// Set for a foot or hand that floats free of the body, with no limb at all. `bone` is then the trunk, and this is
    /// where on it a limb would start.
    std::optional<Vec3> top = std::nullopt;
    bool needs_ankle = false;  ///< The joint of such a foot may be anywhere, so one is added at `tip`.
};

/// The bones that are named as limbs and have no second one, and pairs whose next joint is on the ground. On a body
/// with no legs, also pairs of like bones whose names say nothing, or feet and hands that float. `character` has the
/// file's skeleton.
[[nodiscard]] std::vector<OneBoneLimb> find_one_bone_limbs(const Character& character);

/// The character with a joint in the middle of each limb, which takes the skin beyond it, and one at its end. `order`
/// receives each joint's old index; the new ones count on from the last of those.
[[nodiscard]] Character divide_limbs(Character character, const std::vector<OneBoneLimb>& limbs,
                                     std::vector<int>& order);

/// Whether a limb with its joints at these places is one bone that `divide_limbs` has halved.
[[nodiscard]] bool is_one_bone(const Vec3& top, const Vec3& middle, const Vec3& end);

/// Takes the bend out of the limb of `body` that has `middle` as its knee or elbow. The bone points at where the limb
/// ended. A leg also slides up into the body by what the bend had taken off its length, so its steps stay as they were.
void straighten_limb(const Character& body, int middle, bool is_leg, Clip& clip);

/// Whether `bone`, which runs to `end`, starts where `other` does. Pelvic and collar bones do, and limbs do not.
[[nodiscard]] bool start_together(const Character& character, int bone, int other, int end);

}  // namespace rigbake
