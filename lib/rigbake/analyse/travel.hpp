#pragma once

#include "rigbake/analyse/heading.hpp"

namespace rigbake {

// How a character gets over the ground. Each result has an entry for every frame, at height zero. Headings here are
// turns from the rest pose.

/// Two moving averages, each `width` frames wide. A list that repeats goes on by `cycle`. Any other goes on as its own
/// image through its end, which keeps that end.
[[nodiscard]] std::vector<Vec3> smooth_track(const std::vector<Vec3>& points, double width,
                                             const std::optional<Affine>& cycle);

/// The path under `body`, without its sway. A steady walk keeps its whole distance, and a loop stays a loop. With
/// `rises`, its height is how far the body has risen since the start.
[[nodiscard]] std::vector<Stance> smoothed_path(const Character& character, const Clip& clip, const Timeline& timeline,
                                                int body, double smoothing_s, bool rises = false);

/// The root's own path, if the root moves and `body` goes with it.
[[nodiscard]] std::optional<std::vector<Stance>> root_path(const Character& character, const Clip& clip,
                                                           const Timeline& timeline, int body);

/// The offsets that keep the supporting foot still. The character must have legs.
[[nodiscard]] std::vector<Vec3> travel_from_feet(const Character& character, const Clip& clip, const Timeline& timeline,
                                                 double smoothing_s);

}  // namespace rigbake
