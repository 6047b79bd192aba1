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

/// The moves that a hand needs against its partner. World, metres.
struct TouchError {
    Vec3 move{0};     ///< To its place.
    Vec3 closing{0};  ///< To the right gap, from where it is.
};

/// One for each frame of the touch; none if either character lacks its part.
[[nodiscard]] std::vector<TouchError> measure_touch(const PartnerTouch& touch, const std::array<Actor, 2>& actors);

/// For each of `frames`, the move that takes a hand out of its partner's body. Mostly it is none.
[[nodiscard]] std::vector<Vec3> measure_way_out(const Actor& own, Part hand, const Actor& partner, Run frames);

}  // namespace rigbake
