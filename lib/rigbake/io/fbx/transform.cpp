#include "rigbake/io/fbx/transform.hpp"

#include "rigbake/maths/simd/kernels.hpp"

namespace rigbake::fbx {
namespace {

/// The axes in the order in which they are applied. Order 6, spherical, evaluates as XYZ.
std::array<int, 3> axes_of(int order) {
    constexpr std::array<std::array<int, 3>, 6> kAxes{
        {{0, 1, 2}, {0, 2, 1}, {1, 2, 0}, {1, 0, 2}, {2, 0, 1}, {2, 1, 0}}};
    return kAxes.at(order >= 0 && order < 6 ? order : 0);
}

Quat about_axis(int axis, double angle) {
    return rotation_about(Vec3(axis == 0, axis == 1, axis == 2), angle);
}

/// Where the pivots and offsets put the node's origin, before its translation.
inline Vec3 pivot_shift(const NodeSettings& node, const Quat& rotation, const Vec3& scale) {
    const auto& v = node.values;
    const Vec3 lever = v[kScalingOffset] + v[kScalingPivot] - scale * v[kScalingPivot] - v[kRotationPivot];
    return v[kRotationOffset] + v[kRotationPivot] + (lever == Vec3(0) ? lever : rotation * lever);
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
    const SinCos a = sin_cos(angles[i] / 2);
    const SinCos b = sin_cos(angles[j] / 2);
    const SinCos c = sin_cos(angles[k] / 2);
    const double sign = (i + 1) % 3 == j ? 1 : -1;
    std::array<double, 3> v{};
    v[i] = c.cos * b.cos * a.sin - sign * c.sin * b.sin * a.cos;
    v[j] = c.cos * b.sin * a.cos + sign * c.sin * b.cos * a.sin;
    v[k] = c.sin * b.cos * a.cos - sign * c.cos * b.sin * a.sin;
    return {c.cos * b.cos * a.cos + sign * c.sin * b.sin * a.sin, v[0], v[1], v[2]};
}

Vec3 rotation_to_euler(const Quat& rotation, int order, const Vec3& near) {
    const auto [i, j, k] = axes_of(order);
    const double sign = (i + 1) % 3 == j ? 1 : -1;
    const Vec3 previous = near * kDegree;
    const Mat3 m = glm::mat3_cast(rotation);  // Indexed by column, then row.
    Vec3 angles{0};
    // In gimbal lock the first angle is free: it stays, and the last takes up the turn.
    const bool locked = std::hypot(m[j][k], m[k][k]) < 2e-5;
    angles[i] = locked ? previous[i] : arc_tangent(sign * m[j][k], m[k][k]);
    const Mat3 rest = glm::mat3_cast(rotation * about_axis(i, -angles[i]));
    angles[j] = arc_tangent(-sign * rest[i][k], rest[k][k]);
    angles[k] = arc_tangent(-sign * rest[j][i], rest[j][j]);
    Vec3 flipped = angles + kPi;
    flipped[j] = kPi - angles[j];
    const auto step_to = [&](const Vec3& to) {
        return Vec3(wrap_angle(to.x - previous.x), wrap_angle(to.y - previous.y), wrap_angle(to.z - previous.z));
    };
    const Vec3 a = step_to(angles);
    const Vec3 b = step_to(flipped);
    return near + (glm::dot(a, a) <= glm::dot(b, b) ? a : b) / kDegree;
}

FixedRotations fixed_rotations(const NodeSettings& node) {
    if (!node.rotation_active) return {};
    // They always have the order XYZ.
    return {euler_to_rotation(node.values[kPreRotation], 0), euler_to_rotation(node.values[kPostRotation], 0)};
}

Transform evaluate(const NodeSettings& node, const FixedRotations& fixed, double unit_m) {
    Quat rotation = euler_to_rotation(node.values[kRotation], node.rotation_order);
    if (node.rotation_active) rotation = fixed.pre * rotation * glm::conjugate(fixed.post);
    const Vec3& scale = node.values[kScaling];
    return {(node.values[kTranslation] + pivot_shift(node, rotation, scale)) * unit_m, rotation, scale};
}

std::vector<Quatf> evaluate_rotations(const NodeSettings& node, const VectorTrack& angles, int frames) {
    const FixedRotations fixed = fixed_rotations(node);
    const auto [i, j, k] = axes_of(node.rotation_order);
    std::array<std::vector<float>, 3> degrees;
    const auto about = [&](int axis) {
        degrees.at(axis).assign(angles.at(axis).values.begin(), angles.at(axis).values.end());
        return AxisTurn{axis, {degrees.at(axis).data(), degrees.at(axis).size() > 1}};
    };
    const std::array turns{about(k), about(j), about(i)};
    std::vector<Quatf> rotations(frames);
    kernels().from_euler(fixed.pre, turns, glm::conjugate(fixed.post), frames, rotations.data());
    return rotations;
}

bool has_pivots(const NodeSettings& node) {
    return std::any_of(node.values.begin() + kRotationOffset, node.values.end(),
                       [](const Vec3& value) { return value != Vec3(0); });
}

void solve_placement(NodeSettings& node, const Transform& pose, double unit_m) {
    const FixedRotations fixed = fixed_rotations(node);
    const Quat own = glm::conjugate(fixed.pre) * pose.rotation * fixed.post;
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
