#pragma once

#include "rigbake/body/character.hpp"

namespace rigbake {

/// The skin of one joint that the body wears but that is no part of its shape: hair, a cape, a skirt, a tail.
struct LooseSkin {
    int joint = kNoJoint;
    std::array<Vec3, 6> points{};  ///< In the joint's space: the furthest each way along each of its axes.
};

/// What a hand holds is left out, since a sword may well go into the ground.
[[nodiscard]] std::vector<LooseSkin> find_loose_skin(const Character& character);

}  // namespace rigbake
