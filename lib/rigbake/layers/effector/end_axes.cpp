#include "rigbake/layers/effector/end_axes.hpp"

#include "rigbake/body/hand.hpp"
#include "rigbake/body/shape/shape.hpp"

namespace rigbake {

std::vector<int> longest_finger(const Side& side) {
    for (const std::size_t finger : {kMiddleFinger, kMiddleFinger - 1, kMiddleFinger + 1}) {
        if (side.fingers.at(finger).size() > 1) return side.fingers.at(finger);
    }
    return {};
}

Vec3 knuckle_point(const Character& character, int side) {
    constexpr double kKnucklesAhead = 0.38;  // Of the forearm, on an adult.
    const Side& arm = character.rig.sides.at(side);
    const std::vector<int> finger = longest_finger(arm);
    if (!finger.empty()) return character.rest[finger.front()].position;
    const Vec3 wrist = character.rest[arm.hand].position;
    return wrist + (wrist - character.rest[arm.lower_arm].position) * kKnucklesAhead;
}

Vec3 palm_point(const Character& character, int side) {
    constexpr int kHalvings = 12;
    const Side& arm = character.rig.sides.at(side);
    const Affine& hand = character.rest[arm.hand];
    const Affine to_hand = inverse(hand);
    Vec3 middle = blend(hand.position, knuckle_point(character, side), 0.5);
    const PartShape& shape = shape_of(character)[{PartKind::hand, side}];
    if (shape.solid.table.empty()) return to_hand * middle;
    const Affine to_solid = inverse(hand * shape.solid.carriers[0].from_solid);
    const auto is_inside = [&](const Vec3& point) { return gap_to(shape.solid, to_solid * point).distance < 0; };
    // With no fingers to go by, the skin shows the size of a hand better than the forearm does.
    const Vec3 normal = palm_normal(character, side);
    const Vec3 centre = hand * shape.centre;
    if (longest_finger(arm).empty()) middle = blend(hand.position, centre, 0.75);
    Vec3 inside = is_inside(middle) ? middle : centre;
    Vec3 outside = inside + normal * shape.radius;
    for (int i = 0; i < kHalvings; ++i) {
        const Vec3 between = blend(inside, outside, 0.5);
        (is_inside(between) ? inside : outside) = between;
    }
    return to_hand * outside;
}

Quat end_axes(const Character& character, int joint) {
    Quat axes = yaw_rotation(heading_of(character.forward));
    for (const int side : {0, 1}) {
        const Side& arm = character.rig.sides.at(side);
        if (character.rig.quadruped || !arm.has_arm() || arm.hand != joint) continue;
        const Vec3 ahead = unit_or(knuckle_point(character, side) - character.rest[joint].position, kForward);
        const Vec3 back = unit_or(reject(-palm_normal(character, side), ahead), any_perpendicular(ahead));
        axes = glm::quat_cast(Mat3(glm::cross(back, ahead), back, ahead));
    }
    return glm::conjugate(orientation(character.rest[joint].basis)) * axes;
}

}  // namespace rigbake
