#pragma once

#include "rigbake/layers/context.hpp"

namespace rigbake {

// Moving a whole character through the world, for the layers that change its travel.

/// The hips of the file's other characters.
[[nodiscard]] std::vector<int> other_bodies(const Character& character);

/// For a layer that moves one character only. It warns of any others, and throws a UsageError if they share its root.
void check_other_characters(const char* layer, const std::string& place, LayerContext& context);

/// What carries the motion under the root, or in the scene when there is no root.
[[nodiscard]] std::vector<int> moving_parts(const Character& character, const Clip& clip, int body);

/// On each frame, puts the root at `root_at(frame, where it is)`, and moves `parts` in the world by `change(frame)`.
/// Unreal's ik_foot_root and ik_hand_root go with the root, and their animated joints with the parts.
void move_body(const Character& character, Clip& clip, std::vector<int> parts,
               const std::function<Affine(int, const Affine&)>& root_at, const std::function<Affine(int)>& change);

enum class Cast { everyone, one_character };

/// The fewest joints that take with them all that moves in any of `clips`. Props that stand still are not among them.
[[nodiscard]] std::vector<int> find_carriers(const Character& character, const std::vector<const Clip*>& clips,
                                             Cast cast);

/// Moves each of `joints` in the world by `motion(frame)`. None may hang from another.
void move_joints(const Skeleton& skeleton, Clip& clip, const std::vector<int>& joints,
                 const std::function<Affine(int)>& motion);

/// Where the character stands on each frame, at height zero, and which way it faces, without the sway of `body`.
[[nodiscard]] std::vector<Stance> read_path(const Character& character, const BakedClip& baked, int body);

}  // namespace rigbake
