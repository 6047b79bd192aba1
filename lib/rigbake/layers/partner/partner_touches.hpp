#pragma once

#include "rigbake/body/shape/shape_pose.hpp"

namespace rigbake {

/// One of two characters in one world, with its motion.
struct Actor {
    const Character& character;
    const Clip& clip;
};

/// One frame of a hand on a partner, in terms that fit any two bodies.
struct PartnerPlace {
    /// On a part: as `Touch::place`. On a hand: from that palm to this one, in the world, in the hands' mean radius.
    Vec3 place{0};
    double standoff = 0;  ///< As in `Touch`.
    double gap = 0;       ///< Between the skins, on the standard body.
};

/// A hand of one of two characters on the other. Two hands on each other are the first character's touch.
struct PartnerTouch {
    int toucher = 0;
    Part hand;
    Part on;
    Run frames;
    std::vector<PartnerPlace> places;  ///< One a frame.
};

/// The two clips have the same frames.
[[nodiscard]] std::vector<PartnerTouch> find_partner_touches(const std::array<Actor, 2>& actors);

struct TouchError {
    Vec3 move{0};     ///< That the hand needs against its partner. World, metres.
    double miss = 0;  ///< How much wider the gap is, or how much deeper the hand, than it should be.
};

/// One for each frame of the touch; none if either character lacks its part.
[[nodiscard]] std::vector<TouchError> measure_touch(const PartnerTouch& touch, const std::array<Actor, 2>& actors);

}  // namespace rigbake
