#include "rigbake/io/fbx/transform.hpp"

namespace rigbake::fbx {
namespace {

/// The axes in the order in which they are applied. Order 6, spherical, evaluates as XYZ.
std::array<int, 3> axes_of(int order) {
    constexpr std::array<std::array<int, 3>, 6> kAxes{
        {{0, 1, 2}, {0, 2, 1}, {1, 2, 0}, {1, 0, 2}, {2, 0, 1}, {2, 1, 0}}};
    return kAxes.at(order >= 0 && order < 6 ? order : 0);
}

Quat about_axis(int axis, double angle) {
    Vec3 imaginary(0);
    if (angle == 0) return kNoRotation;
    imaginary[axis] = std::sin(angle / 2);
    return {std::cos(angle / 2), imaginary};
}

/// Pre- and post-rotation always have the order XYZ.
Quat fixed_rotation(const NodeSettings& node, Placement which) {
    return node.rotation_active ? euler_to_rotation(node.values.at(which), 0) : kNoRotation;
}

/// Where the pivots and offsets put the node's origin, before its translation.
Vec3 pivot_shift(const NodeSettings& node, const Quat& rotation, const Vec3& scale) {
    const auto& v = node.values;
    return v[kRotationOffset] + v[kRotationPivot] +
           rotation * (v[kScalingOffset] + v[kScalingPivot] - scale * v[kScalingPivot] - v[kRotationPivot]);
}

}  // namespace

NodeSettings read_node_settings(const Object& model) {
    NodeSettings node;
    for (int i = 0; i < kPlacementCount; ++i)
        node.values.at(i) = vector_property(model, kPlacementNames.at(i), node.values.at(i));
    node.rotation_active =
        number_property(model, "RotationActive", 0) != 0 && number_property(model, "RotationSpaceForLimitOnly", 0) == 0;
    if (node.rotation_active) node.rotation_order = static_cast<int>(property(model, "RotationOrder").value(4).integer);
    return node;
}

Quat euler_to_rotation(const Vec3& degrees, int order) {
    if (degrees == Vec3(0)) return kNoRotation;
    const auto [i, j, k] = axes_of(order);
    const Vec3 angles = degrees * kDegree;
    return about_axis(k, angles[k]) * about_axis(j, angles[j]) * about_axis(i, angles[i]);
}

Vec3 rotation_to_euler(const Quat& rotation, int order, const Vec3& near) {
    const auto [i, j, k] = axes_of(order);
    const double sign = (i + 1) % 3 == j ? 1 : -1;
    const Vec3 previous = near * kDegree;
    const Mat3 m = glm::mat3_cast(rotation);  // Indexed by column, then row.
    Vec3 angles;
    // In gimbal lock the first angle is free: it stays, and the last takes up the turn.
    const bool locked = std::hypot(m[j][k], m[k][k]) < 2e-5;
    angles[i] = locked ? previous[i] : std::atan2(sign * m[j][k], m[k][k]);
    const Mat3 rest = glm::mat3_cast(rotation * about_axis(i, -angles[i]));
    angles[j] = std::atan2(-sign * rest[i][k], rest[k][k]);
    angles[k] = std::atan2(-sign * rest[j][i], rest[j][j]);
    Vec3 flipped = angles + kPi;
    flipped[j] = kPi - angles[j];
    const auto step_to = [&](const Vec3& to) {
        return Vec3(wrap_angle(to.x - previous.x), wrap_angle(to.y - previous.y), wrap_angle(to.z - previous.z));
    };
    const Vec3 a = step_to(angles);
    const Vec3 b = step_to(flipped);
    return near + (glm::dot(a, a) <= glm::dot(b, b) ? a : b) / kDegree;
}

Transform evaluate(const NodeSettings& node, double unit_m) {
    Transform pose;
    pose.scale = node.values[kScaling];
    pose.rotation = fixed_rotation(node, kPreRotation) *
                    euler_to_rotation(node.values[kRotation], node.rotation_order) *
                    glm::conjugate(fixed_rotation(node, kPostRotation));
    pose.translation = (node.values[kTranslation] + pivot_shift(node, pose.rotation, pose.scale)) * unit_m;
    return pose;
}

void solve_placement(NodeSettings& node, const Transform& pose, double unit_m) {
    const Quat own =
        glm::conjugate(fixed_rotation(node, kPreRotation)) * pose.rotation * fixed_rotation(node, kPostRotation);
    node.values[kRotation] = rotation_to_euler(own, node.rotation_order, node.values[kRotation]);
    node.values[kScaling] = pose.scale;
    node.values[kTranslation] = pose.translation / unit_m - pivot_shift(node, pose.rotation, pose.scale);
}

void place_node(Record& model, NodeSettings& node, const Transform& pose, double unit_m) {
    solve_placement(node, pose, unit_m);
    for (const Placement placement : {kTranslation, kRotation, kScaling}) {
        const char* name = kPlacementNames.at(placement);
        const Vec3& value = node.values.at(placement);
        set_property(model, name, name, "", "A", {value.x, value.y, value.z});
    }
}

}  // namespace rigbake::fbx
