#pragma once

#include "rigbake/body/shape/shape.hpp"

namespace rigbake {

/// The triangles that a body's shape is fitted to.
struct BodySurface {
    std::vector<Vec3> positions;  ///< World, in the reference pose.
    std::vector<SkinPoint> points;
    std::vector<int> parts;  ///< Each vertex's index in `kBodyParts`, or `kPartCount` when it is not of the body.
    std::vector<std::array<int, 3>> triangles;
};

/// The joint that a part starts at, and the one that it runs to. Either may be kNoJoint.
[[nodiscard]] std::array<int, 2> part_joints(const Rig& rig, Part part);

/// Skin of the trunk or a thigh that is lower than this in the reference pose is the hem of a cape or a robe.
[[nodiscard]] double hem_height(const Character& character);

/// The character's meshes, skinned or rigid, divided into parts by their weights.
[[nodiscard]] BodySurface skin_surface(const Character& character);

/// A mannequin of average build round the character's bones.
[[nodiscard]] BodySurface guessed_surface(const Character& character);

/// The axes of a part's solid, in the reference pose.
[[nodiscard]] Mat3 part_axes(const Character& character, Part part);

}  // namespace rigbake
