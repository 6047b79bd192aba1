#pragma once

#include "rigbake/body/character.hpp"

namespace rigbake {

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
