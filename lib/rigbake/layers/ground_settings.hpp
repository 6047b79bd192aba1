#pragma once

#include "rigbake/layers/context.hpp"

namespace rigbake {

/// A layer's `ground` object. What it leaves out is found from the clip.
struct GroundSettings {
    std::optional<Plane> plane;
    std::optional<Vec3> velocity;  ///< World, metres a second.
    std::optional<Path> mesh;
    std::string mesh_place;  ///< For errors.
};

/// The ground that a layer puts the clip on: the clip's own `floor`, with what the settings give laid over it.
/// Throws a UsageError when the mesh has nothing to stand on.
[[nodiscard]] Ground ground_of(const GroundSettings& settings, const Floor& floor, LayerContext& context);

}  // namespace rigbake
