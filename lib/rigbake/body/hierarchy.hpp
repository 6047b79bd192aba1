#pragma once

#include "rigbake/body/character.hpp"

namespace rigbake {

// Layers and solvers take it that a shin hangs from its thigh, and that all of the skin hangs from the hips. A file
// need not: its bones may hang from controls or from the root. Such a character is edited on a second skeleton, with
// the same joints under their anatomical parents, and its clips are converted on the way in and out. That
// skeleton also has an ankle at the end of each shin that has no foot joint in the file, and a knee or an elbow in
// each limb of one bone.

struct FileHierarchy {
    Character anatomical;
    /// For each joint of `anatomical`, its index in the file. Added joints count on from the file's last joint.
    std::vector<int> file_joints;
};

/// The character that layers and retargeting work on: `character` itself, unless its hierarchy is not its anatomy.
[[nodiscard]] const Character& anatomical(const Character& character);

/// A clip of the file's skeleton on the anatomical one, and back. Every joint stays where it is in the world, but
/// for a limb of one bone, which goes back straight, and a leg that ends in a stump.
[[nodiscard]] Clip to_anatomy(const Character& character, Clip clip);
[[nodiscard]] Clip to_file_hierarchy(const Character& character, Clip clip);

/// The character with each joint hung from `parents[joint]`, where it was. `order` receives each joint's old index.
[[nodiscard]] Character with_parents(const Character& character, const std::vector<int>& parents,
                                     std::vector<int>& order);

/// The file's view of `body`: the same measures, in its own order. `file_joints` is as in `FileHierarchy`.
[[nodiscard]] Character as_in_file(const Skeleton& skeleton, std::shared_ptr<const Model> skin, Character body,
                                   std::vector<int> file_joints);

/// Renews `file_hierarchy` as the character under `parents`, with the joints that it had added. `inserted` is a joint
/// that the file's skeleton has gained since.
void set_anatomy(Character& character, const std::vector<int>& parents, int inserted = kNoJoint);

/// For each joint of the anatomy, its index in the file, whether or not the two differ.
[[nodiscard]] std::vector<int> file_joints_of(const Character& character);

/// Each joint's anatomical parent, by the file's indices.
[[nodiscard]] std::vector<int> anatomical_parents(const Character& character);

/// With every joint index `j` replaced by `index[j]`.
[[nodiscard]] Rig renumbered(Rig rig, const std::vector<int>& index);
[[nodiscard]] Model renumbered(Model skin, const std::vector<int>& index);

/// Where each value of a permutation is in it.
[[nodiscard]] std::vector<int> inverse_order(const std::vector<int>& order);

}  // namespace rigbake
