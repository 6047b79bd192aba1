#pragma once

#include "rigbake/analyse/heading.hpp"

namespace rigbake {

/// Where a root joint belongs under a clip. Headings are turns from the rest pose.
struct RootPath {
    std::vector<Stance> stances;  ///< One a frame. Their height is how far the body has risen since the start.
    bool moves = false;           ///< Otherwise the clip stays in place, and its root should too.
    Stance start;                 ///< What to bring to the origin, for the clip to start there facing forward.
};

/// `body` is the joint that carries the whole character. With `rises`, a change of height counts as travel.
[[nodiscard]] RootPath find_root_path(const Character& character, const Clip& clip, const Timeline& timeline, int body,
                                      double smoothing_s, bool rises);

}  // namespace rigbake
