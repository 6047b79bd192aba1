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
};

[[nodiscard]] Timeline read_timeline(const Character& character, const Clip& clip);

}  // namespace rigbake
