#pragma once

#include "support.hpp"

namespace rigbake {

/// A sample clip on skeletons that differ in the ways that real ones do.
struct Variant {
    std::string name;
    Loaded loaded;
};

/// Puts the whole character under a new top node.
void put_under(Loaded& loaded, const Transform& top);

/// Gives `joint` another parent, which must come before it, and keeps its motion in the world.
void reparent(Loaded& loaded, const std::string& joint, const std::string& parent);

/// Turns every bone's own axes at random, and keeps the skin and all motion in the world as they are.
void randomise_bone_axes(Loaded& loaded, int seed);

/// A sample with one new clip at 30 fps, in which `edit(loaded, pose, time)` poses each frame from the rest pose.
[[nodiscard]] Loaded posed_sample(const std::string& name, double seconds,
                                  const std::function<void(const Loaded&, PoseEditor&, double)>& edit);

/// The clip on both samples; under a scaled and turned armature; facing -Z; with feet that hang from the hips; and with
/// thighs that hang from the spine and arms from the neck. Those that are edited have no mesh.
[[nodiscard]] std::vector<Variant> variants_of(const std::string& clip);

/// The largest change in a joint's world rotation from one frame to the next, in degrees.
[[nodiscard]] double fastest_turn_deg(const Loaded& loaded, const std::string& joint);

/// The knee's or elbow's bend, 0 when straight.
[[nodiscard]] double bend_deg(const Loaded& loaded, const std::string& side, const std::string& limb, int frame);

/// The largest difference between a joint's local rotations on the first and last frames.
[[nodiscard]] double seam_deg(const Loaded& loaded);

}  // namespace rigbake
