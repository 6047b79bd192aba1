#pragma once

#include <pugixml.hpp>

#include <optional>

#include "rigbake/base/error.hpp"

namespace rigbake {

/// What the samplers of a Collada file had.
struct ColladaKeys {
    double fps = 30;
    bool all_stepped = false;
};

/// Assimp joins keys by straight lines and arcs, whatever their interpolation. This gives each sampler that needs it a
/// key on every frame, at `fps` or else at the rate that the keys fall on.
ColladaKeys sample_collada_keys(pugi::xml_node collada, std::optional<double> fps, Notes& notes);

}  // namespace rigbake
