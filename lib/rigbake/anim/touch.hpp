#pragma once

#include "rigbake/anim/maths.hpp"

namespace rigbake {

/// One frame of a contact, in terms that fit any character.
struct Touch {
    float weight = 1;  ///< From 0, where the contact has faded out, to 1.
};

[[nodiscard]] inline Touch blend(const Touch& a, const Touch& b, double amount) {
    return {static_cast<float>(blend(a.weight, b.weight, amount))};
}

/// The same touch, made by the other side of the body.
[[nodiscard]] inline Touch mirrored(const Touch& touch) {
    return touch;
}

}  // namespace rigbake
