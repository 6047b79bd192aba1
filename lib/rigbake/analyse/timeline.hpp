#pragma once

#include <optional>

#include "rigbake/body/character.hpp"

namespace rigbake {

/// How a clip begins and ends.
struct Timeline {
    /// 1 when the clip opens with a calibration frame: a T-pose from which it jumps into its motion.
    int first = 0;
    /// Set when the last frame repeats frame `first`: the turn and travel of one cycle, in the world.
    std::optional<Affine> cycle;
    /// The same, and also for a cycle whose last frame misses its first by up to a frame's motion, as one does that was
    /// cut or resampled. What is added to such a clip has to repeat, or its seam would open.
    std::optional<Affine> rough_cycle;
};

[[nodiscard]] Timeline read_timeline(const Character& character, const Clip& clip);

/// For a clip whose contacts will go onto another character: a rough cycle counts as a cycle.
[[nodiscard]] Timeline read_source_timeline(const Character& character, const Clip& clip);

}  // namespace rigbake
