#pragma once

#include "rigbake/body/character.hpp"

namespace rigbake {

/// A clip's time `t` shows its source at `start + speed * t`. Seconds.
struct SourceTiming {
    double start = 0;
    double speed = 1;
};

/// Finds, from their poses, whether a clip was cut out of its source, and where, or was played at another speed. The
/// two characters may differ.
[[nodiscard]] SourceTiming match_timing(const Character& source, const Clip& source_clip, const Character& character,
                                        const Clip& clip);

}  // namespace rigbake
