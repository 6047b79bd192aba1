#pragma once

#include "rigbake/body/roles/detect.hpp"

namespace rigbake {

/// What names that say left and right count for, on the scale of `weigh_facing`.
constexpr double kSideNamesWeight = 3;

/// The same, for names by which it faces -Z. They are also what a body that faces +Z gets when its sides are named as
/// the screen shows them.
constexpr double kScreenSideNamesWeight = 2;

/// Two readings whose evidence differs by less than this are close.
constexpr double kCloseEvidence = 0.6;

/// The evidence that a biped faces the way that its rig's left and right imply; below 0, that it faces the other way.
/// It is the sum of what its feet, face, knees, elbows and lean say, at rest and in its clips. No one of these
/// outweighs the names. The rig must have legs.
[[nodiscard]] double weigh_facing(const RigEvidence& evidence, const Rig& rig);

/// The same, from small separate parts of the head that come in mirrored pairs, as eyes and brows do. It looks at every
/// triangle, so it is kept for close calls.
[[nodiscard]] double weigh_face_parts(const RigEvidence& evidence, const Rig& rig);

}  // namespace rigbake
