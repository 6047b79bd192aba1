#pragma once

#include "rigbake/body/character.hpp"

namespace rigbake {

enum class ChainKind { leg, arm, spine, neck, tail };

/// A run of joints that bend together. A body is a list of these.
struct Chain {
    ChainKind kind = ChainKind::leg;
    Part end;                 ///< The part that it ends in, with its side. A front leg ends in a hand.
    std::vector<int> joints;  ///< From the body outwards; a limb's last is its foot or hand. No twist joints.
    int middle = kNoJoint;    ///< A limb's knee or elbow.
    int toes = kNoJoint;
    Vec3 bend{0};  ///< World, in the reference pose: the way that the middle joint of a straight limb goes.
};

/// Every chain that the character has whole: hind legs, front legs or arms, each left then right; spine, neck, tail.
[[nodiscard]] std::vector<Chain> chains_of(const Character& character);

/// Those that it stands on: none, two or four.
[[nodiscard]] std::vector<Chain> legs_of(const Character& character);

/// The leg or arm that ends in this foot or hand, if the character has it.
[[nodiscard]] std::optional<Chain> limb_chain(const Character& character, Part end);

}  // namespace rigbake
