#pragma once

#include "rigbake/analyse/timeline.hpp"
#include "rigbake/body/shape_pose.hpp"

namespace rigbake {

/// Finds what the body rests on and where it touches itself, and stores that in `clip.contacts` with the floor and the
/// footsteps. It does nothing to a clip that has them, or to a character with no legs.
void find_body_contacts(const Character& character, Clip& clip, const Timeline& timeline);

/// A part that bears on something, as reports list it.
struct BodyTouch {
    Part part;
    std::optional<Part> on;  ///< Otherwise the ground, or a support above it.
    bool above_ground = false;
    Run frames;
};

/// The other part's name, "ground", or "support".
[[nodiscard]] std::string surface_name(const BodyTouch& touch);

/// Those that the clip carries, but for its feet on the ground, by start time.
[[nodiscard]] std::vector<BodyTouch> list_body_contacts(const Clip& clip);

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

/// The floor under a clip that has footsteps found. Feet place it only roughly, so the level that the character was
/// modelled on is taken where that is near.
[[nodiscard]] Floor body_floor(const Character& character, const Clip& clip);

/// Frames from the timeline's first to the last, evenly spread at about 30 a second. Contacts change no faster.
[[nodiscard]] std::vector<int> sample_frames(const Clip& clip, const Timeline& timeline);

/// Each of a clip's frames as a place among `samples`, with a fraction.
[[nodiscard]] std::vector<double> sample_places(const std::vector<int>& samples, int frames);

/// The world's rotation of the character's own axes, as its chest carries them.
[[nodiscard]] Mat3 chest_axes(const Character& character, ShapePose& pose);

/// A point of a solid's surface and the ray through it, at a `Touch::place`, `standoff` metres out.
[[nodiscard]] Vec3 point_at_place(const Solid& solid, const Vec3& place, double standoff);

}  // namespace rigbake
