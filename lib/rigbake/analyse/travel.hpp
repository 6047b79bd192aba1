#pragma once

#include "rigbake/analyse/heading.hpp"

namespace rigbake {

// How a character gets over the ground. Each result has an entry for every frame, at height zero. Headings here are
// turns from the rest pose.

/// The path under `body`, without its sway. A steady walk keeps its whole distance, and a loop stays a loop.
[[nodiscard]] std::vector<Stance> smoothed_path(const Character& character, const Clip& clip, const Timeline& timeline,
                                                int body, double smoothing_s);

/// The root's own path, if the root moves and `body` goes with it.
[[nodiscard]] std::optional<std::vector<Stance>> root_path(const Character& character, const Clip& clip,
                                                           const Timeline& timeline, int body);

/// The offsets that keep the supporting foot still. The character must have legs.
[[nodiscard]] std::vector<Vec3> travel_from_feet(const Character& character, const Clip& clip, const Timeline& timeline,
                                                 double smoothing_s);

}  // namespace rigbake
