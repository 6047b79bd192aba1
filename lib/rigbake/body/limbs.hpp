#pragma once

#include "rigbake/body/character.hpp"
#include "rigbake/solve/limb.hpp"

namespace rigbake {

/// Knees bend forwards.
[[nodiscard]] inline Limb leg_of(const Character& character, const Clip& clip, const Side& side) {
    return make_limb(character.skeleton, clip, character.rest, side.upper_leg, side.lower_leg, side.foot,
                     character.forward);
}

/// Elbows bend backwards.
[[nodiscard]] inline Limb arm_of(const Character& character, const Clip& clip, const Side& side) {
    return make_limb(character.skeleton, clip, character.rest, side.upper_arm, side.lower_arm, side.hand,
                     -character.forward);
}

/// The joint that moves the whole body: the hips, or whatever is above both them and the legs.
[[nodiscard]] inline int body_joint(const Character& character) {
    int body = character.rig.hips;
    for (const Side& side : character.rig.sides) {
        if (body != kNoJoint && side.has_leg()) body = common_ancestor(character.skeleton, body, side.upper_leg);
    }
    return body;
}

/// For any creature: its body joint, or else the first joint whose translation is animated.
[[nodiscard]] inline int moving_body(const Character& character, const Clip& clip) {
    int body = body_joint(character);
    for (int j = 0; j < character.skeleton.size() && body == kNoJoint; ++j)
        body = clip.tracks[j].translation.values.size() > 1 ? j : kNoJoint;
    return body;
}

}  // namespace rigbake
