#include "rigbake/layers/values.hpp"

namespace rigbake {

std::optional<Vec3> read_vector(const Field& field) {
    const std::optional<std::vector<double>> numbers = field.numbers(3);
    return numbers ? std::optional(Vec3((*numbers)[0], (*numbers)[1], (*numbers)[2])) : std::nullopt;
}

std::optional<Vec3> read_direction(const Field& field) {
    const std::optional<Vec3> vector = read_vector(field);
    if (!vector) return std::nullopt;
    if (glm::length(*vector) > 1e-9) return glm::normalize(*vector);
    field.error("this has no direction; give a vector such as [0, 1, 0]");
    return std::nullopt;
}

std::optional<JointRef> read_joint(const Field& field) {
    const std::optional<std::string> name = field.text();
    return name ? std::optional(JointRef{*name, field.place()}) : std::nullopt;
}

std::vector<JointRef> read_joints(const Field& field) {
    std::vector<JointRef> joints;
    for (const Field& item : field.one_or_more()) {
        if (const std::optional<JointRef> joint = read_joint(item)) joints.push_back(*joint);
    }
    return joints;
}

std::optional<double> read_degrees(const Field& field, Range range_deg) {
    const std::optional<double> degrees = field.number(range_deg);
    return degrees ? std::optional(*degrees * kDegree) : std::nullopt;
}

std::optional<Vec3> read_rotation(const Field& field) {
    if (!field.present()) return std::nullopt;
    const std::optional<Vec3> axis = read_direction(field["axis"].required("an axis such as [0, 1, 0]"));
    const std::optional<double> angle = read_degrees(field["degrees"].required("an angle"));
    return axis && angle ? std::optional(*axis * *angle) : std::nullopt;
}

void read_amount(const Field& field, Keyed<double>& out) {
    assign(read_keyed<double>(field, [](const Field& value) { return value.number(kUnitRange); }), out);
}

PointSpace read_point_space(const Field& object) {
    PointSpace space;
    object["space"].choose({"world", "character", "character_start"}, space.frame);
    space.in_legs = object["unit"].choice({"m", "leg"}) == 1U;
    return space;
}

Stance frame_of(const PointSpace& space, const Stance& now, const Stance& start) {
    if (space.frame == PointSpace::Frame::world) return {};
    return space.frame == PointSpace::Frame::character ? now : start;
}

double unit_of(const PointSpace& space, const Character& character) {
    return space.in_legs ? character.leg_length : 1;
}

}  // namespace rigbake
