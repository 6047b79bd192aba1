#include "rigbake/layers/ground_settings.hpp"

namespace rigbake {

Ground ground_of(const GroundSettings& settings, const Floor& floor, LayerContext& context) {
    Ground ground{settings.plane.value_or(floor.plane), settings.velocity.value_or(floor.velocity),
                  settings.plane ? nullptr : floor.terrain};
    if (!settings.mesh) return ground;
    ground.terrain = context.load(*settings.mesh).terrain();
    if (ground.terrain->triangles.empty()) {
        throw UsageError(fmt::format("{}: {} has no triangles to stand on; name a file with a mesh of the ground",
                                     settings.mesh_place, path_text(*settings.mesh)));
    }
    return ground;
}

}  // namespace rigbake
