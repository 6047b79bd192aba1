#pragma once

#include "rigbake/body/character.hpp"

namespace rigbake {

/// For each joint with a role: its world rotation times this is that of its anatomical axes, which mean the same on
/// every rig whatever its bone axes and rest pose. Two characters are in one pose when these axes agree.
///
/// The trunk's and head's are the character's own at rest. A limb bone's run along it and along its hinge. A foot's
/// are its sole axes.
using Anatomy = std::vector<Quat>;

/// `clip` shows the hinges of a character whose rest pose is not neutral. With `by_fingers` a hand's axes come from its
/// knuckles; otherwise it is taken to lie in line with the forearm at rest.
[[nodiscard]] Anatomy read_anatomy(const Character& character, const Clip& clip, const std::vector<FootShape>& feet,
                                   bool by_fingers);

/// Whether both hands have the knuckles that give their axes.
[[nodiscard]] bool has_knuckles(const Rig& rig);

/// The way the character faces, as an angle about +Y. A pose that is not neutral only shows it to a quarter turn.
[[nodiscard]] double facing_of(const Character& character);

/// The nearest rotation that takes axes onto axes.
[[nodiscard]] Quat nearest_quarter_turns(const Quat& rotation);

}  // namespace rigbake
