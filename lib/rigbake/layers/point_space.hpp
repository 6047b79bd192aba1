#pragma once

#include "rigbake/analyse/heading.hpp"

namespace rigbake {

/// What a layer's points are measured from, and in.
struct PointSpace {
    enum class Frame {
        world,
        character,        ///< Its stance on each frame.
        character_start,  ///< Its stance on the first frame of motion.
    };
    Frame frame = Frame::world;
    bool in_legs = false;
};

/// The stance that points are measured from: one that changes nothing for world space.
[[nodiscard]] Stance frame_of(const PointSpace& space, const Stance& now, const Stance& start);

/// Metres in one unit.
[[nodiscard]] double unit_of(const PointSpace& space, const Character& character);

}  // namespace rigbake
