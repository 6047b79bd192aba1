#pragma once

#include "rigbake/maths/maths.hpp"

namespace rigbake {

// A change of a position or of a rotation as one kind of vector, so that seams and joins treat both alike.

[[nodiscard]] inline Vec3 change_between(const Vec3& from, const Vec3& to) {
    return to - from;
}
[[nodiscard]] inline Vec3 change_between(const Quat& from, const Quat& to) {
    return to_axis_angle(to * glm::conjugate(from));
}
[[nodiscard]] inline Vec3 changed_by(const Vec3& value, const Vec3& change) {
    return value + change;
}
[[nodiscard]] inline Quat changed_by(const Quat& value, const Vec3& change) {
    return from_axis_angle(change) * value;
}

/// The part of a rotation that is about the vertical, in radians.
[[nodiscard]] inline double yaw_of(const Quat& rotation) {
    return wrap_angle(2 * arc_tangent(rotation.y, rotation.w));
}

/// The turn about the vertical by `yaw`, and the shift, that take the point `from` to `to`.
[[nodiscard]] inline Affine level_motion(double yaw, const Vec3& from, const Vec3& to) {
    return {glm::mat3_cast(yaw_rotation(yaw)), to - yaw_rotation(yaw) * from};
}

}  // namespace rigbake
