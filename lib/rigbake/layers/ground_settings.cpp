#include "rigbake/layers/ground_settings.hpp"

namespace rigbake {

GroundSettings read_ground(const Field& field) {
    GroundSettings settings;
    const std::optional<double> height = field["height"].number();
    const std::optional<Vec3> point = read_vector(field["point"]);
    const std::optional<Vec3> normal = read_direction(field["normal"]);
    if (height && point) field["point"].error("\"height\" already places the ground; give one of the two");
    if (normal && normal->y < 0.5)
        field["normal"].error("this is steeper than 60 degrees; the ground's normal points up, such as [0, 1, 0.2]");
    if (height || point || normal)
        settings.plane = Plane{point.value_or(kUp * height.value_or(0)), normal.value_or(kUp)};
    settings.velocity = read_vector(field["velocity"]);
    settings.mesh = field["mesh"].existing_file();
    settings.mesh_place = field["mesh"].place();
    return settings;
}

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
