#pragma once

#include "rigbake/bake/bake.hpp"

namespace rigbake {

/// What rigbake makes of a file, without baking it.
struct Inspection {
    Path file;
    Format format = Format::glb;
    Character character;
    std::vector<ClipSummary> clips;
};

/// Footsteps are found as the config's first `foot_roll` layer for each clip would find them.
[[nodiscard]] Inspection inspect_file(const Path& path, const Config& config, Notes& notes);

}  // namespace rigbake
