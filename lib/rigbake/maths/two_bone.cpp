#include "rigbake/maths/two_bone.hpp"

namespace rigbake {

TwoBoneResult solve_two_bone(const TwoBone& limb) {
    constexpr double kClearBend =
        0.1;  // The middle's offset from the limb's line, in upper bones: a bend of 11 degrees.
    const double upper = glm::distance(limb.root, limb.middle);
    const double lower = glm::distance(limb.middle, limb.end);
    const Vec3 line = unit_or(limb.end - limb.root, unit_or(limb.middle - limb.root, kUp));
    const Vec3 goal_line = unit_or(limb.goal - limb.root, line);
    const double distance = std::clamp(glm::distance(limb.root, limb.goal), std::abs(upper - lower), upper + lower);

    // The middle joint lies on a circle around the line to the goal.
    const double along = distance > 0 ? (distance * distance + upper * upper - lower * lower) / (2 * distance) : 0;
    const double radius = std::sqrt(std::max(upper * upper - along * along, 0.0));
    const Vec3 offset = reject(limb.middle - limb.root, line);
    const double old_radius = glm::length(offset);
    const Vec3 natural = unit_or(glm::cross(line, limb.hinge), unit_or(offset, any_perpendicular(line)));
    // New bend of a nearly straight limb goes the hinge's way, whatever noise or over-extension it started with.
    const double straightness = upper > 0 ? 1 - smooth_step(2 * old_radius / (kClearBend * upper) - 1) : 1;
    const Vec3 outward = unit_or(offset + natural * (4 * straightness * std::max(radius - old_radius, 0.0)), natural);
    return {limb.root + goal_line * along + shortest_arc(line, goal_line) * outward * radius,
            limb.root + goal_line * distance};
}

Extension allowed_extension(double animated, double bone_lengths, double resist) {
    constexpr double kEaseFrom = 0.985;  // A bend of 20 degrees, below which the angle changes fast with the distance.
    return {blend(std::max(animated, kEaseFrom * bone_lengths), animated, resist),
            blend(bone_lengths, animated, resist)};
}

}  // namespace rigbake
