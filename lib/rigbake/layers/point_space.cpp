#include "rigbake/layers/point_space.hpp"

namespace rigbake {

Stance frame_of(const PointSpace& space, const Stance& now, const Stance& start) {
    if (space.frame == PointSpace::Frame::world) return {};
    return space.frame == PointSpace::Frame::character ? now : start;
}

double unit_of(const PointSpace& space, const Character& character) {
    return space.in_legs ? character.leg_length : 1;
}

}  // namespace rigbake
