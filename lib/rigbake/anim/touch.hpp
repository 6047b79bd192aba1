#pragma once

#include "rigbake/maths/maths.hpp"

namespace rigbake {

/// One frame of a contact, in terms that fit any character. Lengths are metres on a body of the standard height.
struct Touch {
    float weight = 1;  ///< From 0, where the contact has faded out, to 1.
    float gap = 0;     ///< From the part's skin to the surface; negative where it is inside.
    /// Where a palm is. On a part: a point of its surface, in its axes and in shares of its half size. By the other
    /// hand: the way there, in the chest's axes. In both, +X is to the character's left. On a seat: +Y is its height,
    /// in legs.
    Vec3f place{0};
    float standoff = 0;  ///< From that surface to the middle of the palm; between two palms, their distance.
    float palm = 0;      ///< From 0 to 1: how far a hand that bears weight should lie flat on its palm.
    float doubt = 0;     ///< How much wider the gap may be, where it is that of a guessed shape.
    bool still = false;  ///< The part is planted: it may roll, but does not slide. Two hands keep their grip.
    bool rides = false;  ///< It is planted on a floor that moves under an in-place clip.
};

[[nodiscard]] inline Touch blend(const Touch& a, const Touch& b, double amount) {
    const auto mix = [&](auto from, auto to) { return from + (to - from) * static_cast<float>(amount); };
    const Touch& nearer = amount < 0.5 ? a : b;
    return {mix(a.weight, b.weight), mix(a.gap, b.gap), mix(a.place, b.place), mix(a.standoff, b.standoff),
            mix(a.palm, b.palm),     nearer.doubt,      nearer.still,          nearer.rides};
}

/// The same touch, made by the other side of the body.
[[nodiscard]] inline Touch mirrored(Touch touch) {
    touch.place.x = -touch.place.x;
    return touch;
}

}  // namespace rigbake
