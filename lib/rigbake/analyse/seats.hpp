#pragma once

#include "rigbake/body/shape/shape_pose.hpp"

namespace rigbake {

/// The skin that a body sits on, and how far it is above a plane: infinitely, if it has none.
[[nodiscard]] SkinGap seat_skin(const Character& character, ShapePose& pose, const Plane& plane);

/// The contacts of the hips with something that the file does not hold, such as a chair. They are told from the pose,
/// so that a clip of sitting down ends as one of sitting begins. Each touch has the seat's height in legs as `place.y`.
/// Frames are indices into `samples`.
[[nodiscard]] std::vector<Contact> find_seats(const Character& character, const Clip& clip,
                                              const std::vector<int>& samples, const Floor& floor);

}  // namespace rigbake
