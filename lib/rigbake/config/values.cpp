#include "rigbake/config/values.hpp"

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

ClipRef read_clip_ref(const Field& object) {
    return {object["file"].existing_file(), object["clip"].text().value_or(""), object["clip"].place()};
}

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

std::vector<std::string> read_patterns(const Field& field) {
    std::vector<std::string> patterns;
    for (const Field& pattern : field.one_or_more()) patterns.push_back(pattern.text().value_or(""));
    if (field.is_list() && patterns.empty()) field.error("the list is empty; leave the key out to mean every clip");
    return patterns;
}

}  // namespace rigbake
