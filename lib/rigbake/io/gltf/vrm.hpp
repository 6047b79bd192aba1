#pragma once

#include "rigbake/io/asset.hpp"

// A VRM animation keeps each expression's weight in the X position of a node, and the gaze in the rotation of another.
// Neither is a transform, so in a clip they are curves, named by what they mean on any VRM character.
namespace rigbake::gltf {

/// The start of such a curve's `target`. The rest is the JSON pointer of its entry in VRMC_vrm_animation.
constexpr std::string_view kVrmCurve = "vrm:";

[[nodiscard]] inline bool is_vrm_curve(const Curve& curve) {
    return curve.target.starts_with(kVrmCurve);
}

/// The joints of its humanoid, by VRM's bone names.
[[nodiscard]] std::map<std::string, int> read_vrm_roles(const Document& document);

[[nodiscard]] bool is_vrm_animation(const Document& document);
[[nodiscard]] bool is_vrm_character(const Document& document);

/// Turns the tracks of a VRM animation's expression and look-at nodes into curves.
void lift_vrm_curves(const Document& document, Clip& clip);

/// Turns such curves into what they drive in `document`: those nodes, or a VRM character's morph weights and eyes.
void place_vrm_curves(const Document& document, const Skeleton& skeleton, Clip& clip, Notes& notes);

/// Puts one of them on a joint, as a VRM animation has it.
void set_vrm_track(const Curve& curve, Track& track);

/// A VRM animation of any humanoid: its motion on a skeleton of its own proportions in VRM's T-pose.
[[nodiscard]] std::vector<OutputFile> write_vrm_animation(const Asset& asset, std::vector<Clip> clips, const Path& path,
                                                          const WriteOptions& options, Notes& notes);

}  // namespace rigbake::gltf
