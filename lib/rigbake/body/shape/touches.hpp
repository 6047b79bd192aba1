#pragma once

#include "rigbake/body/shape/shape_pose.hpp"

namespace rigbake {

/// Two parts that are kept out of each other. A hand may also rest on the second.
struct PartPair {
    Part part;
    Part other;
};

[[nodiscard]] const std::vector<PartPair>& self_pairs();

/// Whether the character walks on this part.
[[nodiscard]] inline bool is_stood_on(const Character& character, Part part) {
    return part.kind == PartKind::foot || (part.kind == PartKind::hand && character.rig.quadruped);
}

/// The end of a part that tells whether it bears weight: a shin's or a forearm's far end is low whenever its foot is.
[[nodiscard]] inline const SkinGap& bearing_end(Part part, const EndGaps& ends) {
    return part.kind == PartKind::shin || part.kind == PartKind::forearm ? ends[0] : nearer(ends);
}

/// The world's rotation of the character's own axes, as its chest carries them.
[[nodiscard]] Mat3 chest_axes(const Character& character, ShapePose& pose);

/// A point of a solid's surface and the ray through it, at a `Touch::place`, `standoff` metres out.
[[nodiscard]] Vec3 point_at_place(const Solid& solid, const Vec3& place, double standoff);

}  // namespace rigbake
