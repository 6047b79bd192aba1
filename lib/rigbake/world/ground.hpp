#pragma once

#include <memory>

#include "rigbake/anim/contact.hpp"
#include "rigbake/world/terrain.hpp"

namespace rigbake {

/// What a character stands on. World space, metres.
struct Ground {
    Plane plane;                             ///< Wherever there is no terrain.
    Vec3 velocity{0};                        ///< Metres a second: it goes by under an in-place clip.
    std::shared_ptr<const Terrain> terrain;  ///< Where it is at time zero; may be null.
};

/// The ground under `point` at `time` seconds. Of several storeys it is the highest that is not above the point.
[[nodiscard]] inline GroundPoint ground_under(const Ground& ground, const Vec3& point, double time = 0) {
    const Vec3 at = point - ground.velocity * time;
    const std::optional<GroundPoint> found = ground.terrain ? surface_under(*ground.terrain, at) : std::nullopt;
    if (found) return {found->height + ground.velocity.y * time, found->normal};
    const Plane& plane = ground.plane;
    return {point.y + glm::dot(plane.point - at, plane.normal) / plane.normal.y, plane.normal};
}

/// The ground that a point of a body rests on, or has sunk into. What is well above it or above the hips is a ceiling.
[[nodiscard]] inline GroundPoint ground_near(const Ground& ground, const Vec3& point, double hips_height,
                                             double leg_length, double time) {
    constexpr double kDeepestLegs = 0.55;
    return ground_under(ground, {point.x, std::min(point.y, hips_height) + kDeepestLegs * leg_length, point.z}, time);
}

}  // namespace rigbake
