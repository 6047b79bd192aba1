#pragma once

#include <glm/gtc/quaternion.hpp>
#include <glm/mat3x3.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "rigbake/maths/trig.hpp"

namespace rigbake {

// Maths is done in doubles; tracks and meshes are stored in floats. Angles are radians unless named `_deg`.
using Vec2 = glm::dvec2;
using Vec3 = glm::dvec3;
using Quat = glm::dquat;
using Mat3 = glm::dmat3;
using Vec2f = glm::vec2;
using Vec3f = glm::vec3;
using Vec4f = glm::vec4;
using Quatf = glm::quat;

constexpr double kPi = std::numbers::pi;
constexpr double kDegree = kPi / 180;
inline const Quat kNoRotation{1, 0, 0, 0};
// A character's own axes, which are also glTF's.
inline const Vec3 kLeft{1, 0, 0};
inline const Vec3 kUp{0, 1, 0};
inline const Vec3 kForward{0, 0, 1};

/// A joint in its parent's space: scale, then rotation, then translation.
struct Transform {
    Vec3 translation{0};
    Quat rotation = kNoRotation;
    Vec3 scale{1};

    bool operator==(const Transform&) const = default;
};

/// Any affine map, usually from a joint's space to the world. Exact under negative and non-uniform scale.
struct Affine {
    Mat3 basis{1};
    Vec3 position{0};
};

[[nodiscard]] inline Affine to_affine(const Transform& t) {
    const Mat3 r = glm::mat3_cast(t.rotation);
    return {Mat3(r[0] * t.scale.x, r[1] * t.scale.y, r[2] * t.scale.z), t.translation};
}

[[nodiscard]] inline Vec3 operator*(const Affine& a, const Vec3& point) {
    return a.basis * point + a.position;
}

[[nodiscard]] inline Affine operator*(const Affine& a, const Affine& b) {
    return {a.basis * b.basis, a * b.position};
}

/// A map that collapses space has no inverse: it gives the inverse of its translation alone.
[[nodiscard]] Affine inverse(const Affine& a);

/// The rotation in `basis`. A mirror counts as a negative uniform scale, so rotations compose through it.
[[nodiscard]] Quat orientation(const Mat3& basis);

/// Shear is dropped. A mirror becomes a negative X scale.
[[nodiscard]] Transform decompose(const Affine& a);

/// `v` at unit length, or `fallback` when it has no direction.
[[nodiscard]] inline Vec3 unit_or(const Vec3& v, const Vec3& fallback) {
    const double length = glm::length(v);
    return length > 1e-14 ? v * (1 / length) : fallback;
}

/// Cheap for a quaternion that is only off unit length by rounding.
[[nodiscard]] RIGBAKE_ALWAYS_INLINE Quat renormalised(const Quat& q) {
    const double square = glm::dot(q, q);
    return std::abs(square - 1) < 1e-5 ? q * (1.5 - 0.5 * square) : glm::normalize(q);
}

/// Where a rotation takes kLeft, kUp and kForward.
[[nodiscard]] inline Vec3 left_of(const Quat& q) {
    return {1 - 2 * (q.y * q.y + q.z * q.z), 2 * (q.x * q.y + q.w * q.z), 2 * (q.x * q.z - q.w * q.y)};
}
[[nodiscard]] inline Vec3 up_of(const Quat& q) {
    return {2 * (q.x * q.y - q.w * q.z), 1 - 2 * (q.x * q.x + q.z * q.z), 2 * (q.y * q.z + q.w * q.x)};
}
[[nodiscard]] inline Vec3 forward_of(const Quat& q) {
    return {2 * (q.x * q.z + q.w * q.y), 2 * (q.y * q.z - q.w * q.x), 1 - 2 * (q.x * q.x + q.y * q.y)};
}

/// `axis` has unit length.
[[nodiscard]] inline Quat rotation_about(const Vec3& axis, double angle) {
    const SinCos half = sin_cos(angle / 2);
    return {half.cos, axis * half.sin};
}

/// The part of `v` at right angles to the unit vector `axis`.
[[nodiscard]] inline Vec3 reject(const Vec3& v, const Vec3& axis) {
    return v - axis * glm::dot(v, axis);
}

[[nodiscard]] inline Vec3 flattened(const Vec3& v) {
    return {v.x, 0, v.z};
}

[[nodiscard]] Vec3 any_perpendicular(const Vec3& v);

[[nodiscard]] inline double angle_between(const Vec3& a, const Vec3& b) {
    return arc_tangent(glm::length(glm::cross(a, b)), glm::dot(a, b));
}

[[nodiscard]] inline double angle_between(const Quat& a, const Quat& b) {
    const Quat d = glm::conjugate(a) * b;
    return 2 * arc_tangent(glm::length(Vec3(d.x, d.y, d.z)), std::abs(d.w));
}

/// The smallest rotation that takes the direction of `from` to that of `to`.
[[nodiscard]] Quat shortest_arc(const Vec3& from, const Vec3& to);

/// From `a` at 0 to `b` at 1, the short way round.
[[nodiscard]] Quat blend(const Quat& a, const Quat& b, double amount);
[[nodiscard]] inline Vec3 blend(const Vec3& a, const Vec3& b, double amount) {
    return a + (b - a) * amount;
}
[[nodiscard]] inline double blend(double a, double b, double amount) {
    return a + (b - a) * amount;
}

/// The angle about +Y from +Z to `v`; positive is towards +X.
[[nodiscard]] inline double heading_of(const Vec3& v) {
    return arc_tangent(v.x, v.z);
}

/// The angle of `v` above the horizon.
[[nodiscard]] inline double elevation_of(const Vec3& v) {
    return arc_tangent(v.y, std::sqrt(v.x * v.x + v.z * v.z));
}

[[nodiscard]] inline Quat yaw_rotation(double angle) {
    const SinCos half = sin_cos(angle / 2);
    return {half.cos, 0, half.sin, 0};
}

/// From an axis times an angle.
[[nodiscard]] inline Quat from_axis_angle(const Vec3& rotation) {
    return rotation_about(unit_or(rotation, kUp), glm::length(rotation));
}

/// The reverse, the short way round.
[[nodiscard]] inline Vec3 to_axis_angle(const Quat& q) {
    const Vec3 axis = Vec3(q.x, q.y, q.z) * (q.w < 0 ? -1.0 : 1.0);
    return unit_or(axis, kUp) * (2 * arc_tangent(glm::length(axis), std::abs(q.w)));
}

/// Takes +Z to the given heading and elevation, with no roll.
[[nodiscard]] inline Quat look_rotation(double heading, double elevation) {
    const SinCos yaw = sin_cos(heading / 2);
    const SinCos pitch = sin_cos(elevation / 2);
    return {yaw.cos * pitch.cos, -yaw.cos * pitch.sin, yaw.sin * pitch.cos, yaw.sin * pitch.sin};
}

/// The same angle in [-pi, pi].
[[nodiscard]] inline double wrap_angle(double angle) {
    return std::abs(angle) < kPi ? angle : angle - 2 * kPi * std::round(angle / (2 * kPi));
}

/// 0 below 0, 1 above 1, and level at both ends.
[[nodiscard]] inline double smooth_step(double x) {
    x = std::clamp(x, 0.0, 1.0);
    return x * x * (3 - 2 * x);
}

/// `x` up to `start`; from there it approaches `limit` with no kink.
[[nodiscard]] inline double soft_limit(double x, double start, double limit) {
    if (x <= start) return x;
    return limit > start ? limit - (limit - start) * std::exp((start - x) / (limit - start)) : start;
}

}  // namespace rigbake
