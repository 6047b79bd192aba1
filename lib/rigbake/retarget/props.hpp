#pragma once

#include "rigbake/retarget/transfer.hpp"

namespace rigbake {

// Props that are in a hand and hang from something else.

/// Puts each of `pairs` in the target's hand while the source's is in its hand: because it hangs from it, or is keyed
/// to go with it.
void put_props_in_hands(const Transfer& transfer, const Clip& clip, const std::vector<OtherPair>& pairs, Clip& result);

struct HeldProp {
    int joint = kNoJoint;
    int hand = kNoJoint;
    std::vector<Affine> in_hand;  ///< One a frame, or one for all.
    std::vector<double> weights;  ///< Likewise: from 0 where it is put down to 1 where it is held.
    double fps = 30;              ///< Of those frames.
};

/// The joints that a clip keys to go with a hand.
[[nodiscard]] std::vector<HeldProp> find_held_props(const Character& character, const Clip& clip);

/// Takes them along after layers have moved the hands, at each frame's `source_time`. One that has changed hands is
/// left as it is, and so is one that slides in its hand if the clip has been given another length.
void keep_props_in_hands(const Character& character, const std::vector<HeldProp>& props, Clip& clip);

}  // namespace rigbake
