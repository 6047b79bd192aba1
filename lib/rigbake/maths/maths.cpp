#include "rigbake/maths/maths.hpp"

namespace rigbake {
namespace {

/// The rotation nearest to `basis`, which does not mirror. Collapsed axes are made up from the others.
Quat nearest_rotation(const Mat3& basis) {
    Mat3 axes(unit_or(basis[0], Vec3(0)), unit_or(basis[1], Vec3(0)), unit_or(basis[2], Vec3(0)));
    if (glm::determinant(axes) < 1e-6) {
        const Vec3 x = unit_or(axes[0], unit_or(glm::cross(axes[1], axes[2]), kLeft));
        const Vec3 y = unit_or(reject(axes[1], x), unit_or(glm::cross(axes[2], x), any_perpendicular(x)));
        return glm::normalize(glm::quat_cast(Mat3(x, y, glm::cross(x, y))));
    }
    // Newton's iteration for the polar decomposition; it does not run unless there is shear.
    for (int i = 0; i < 30 && std::abs(glm::determinant(axes) - 1) > 1e-13; ++i) {
        axes = (axes + glm::transpose(glm::inverse(axes))) * 0.5;
    }
    return glm::normalize(glm::quat_cast(axes));
}

}  // namespace

Affine inverse(const Affine& a) {
    const Mat3 basis = std::abs(glm::determinant(a.basis)) > 1e-60 ? glm::inverse(a.basis) : Mat3(1);
    return {basis, -(basis * a.position)};
}

Quat orientation(const Mat3& basis) {
    return nearest_rotation(glm::determinant(basis) < 0 ? -basis : basis);
}

Transform decompose(const Affine& a) {
    Mat3 basis = a.basis;
    Vec3 scale(glm::length(basis[0]), glm::length(basis[1]), glm::length(basis[2]));
    if (glm::determinant(basis) < 0) {
        basis[0] = -basis[0];
        scale.x = -scale.x;
    }
    return {a.position, nearest_rotation(basis), scale};
}

Vec3 any_perpendicular(const Vec3& v) {
    return unit_or(glm::cross(v, std::abs(v.x) <= std::abs(v.y) ? kLeft : kUp), kUp);
}

Quat shortest_arc(const Vec3& from, const Vec3& to) {
    const double lengths = std::sqrt(glm::dot(from, from) * glm::dot(to, to));
    if (lengths < 1e-28) return kNoRotation;
    const double w = lengths + glm::dot(from, to);
    if (w < 1e-14 * lengths) return {0, any_perpendicular(from)};
    return glm::normalize(Quat(w, glm::cross(from, to)));
}

Quat blend(const Quat& a, const Quat& b, double amount) {
    if (amount == 1) return glm::dot(a, b) < 0 ? -b : b;
    return glm::normalize(glm::slerp(a, b, amount));
}

}  // namespace rigbake
