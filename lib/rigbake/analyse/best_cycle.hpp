#pragma once

#include "rigbake/analyse/timeline.hpp"

namespace rigbake {

/// The frames, from `min_s` to `max_s` long, whose last is most like their first: in pose, in velocity and in which
/// feet are down, for how much the body moves between them. So a stride wins over standing still, and a straight one
/// over a turn. Nothing if the clip has no run of that length.
[[nodiscard]] std::optional<Run> find_best_cycle(const Character& character, const Clip& clip, const Timeline& timeline,
                                                 int body, double min_s, double max_s);

}  // namespace rigbake
