#pragma once

#include "rigbake/body/character.hpp"

namespace rigbake {

/// Heights in metres.
struct SkinSpan {
    double floor = 0;  ///< Of the soles. A sword or a tail may reach lower.
    double crown = 0;
};

/// Nothing for a character with no skin.
[[nodiscard]] std::optional<SkinSpan> skin_span(const Skeleton& skeleton, const Model& skin,
                                                const std::vector<Affine>& pose, const Rig& rig);

/// The skin's bind pose, upright and at the size of the node pose, which is still `character.rest`. Nothing unless it
/// is neutral.
[[nodiscard]] std::optional<std::vector<Affine>> standing_bind_pose(const Character& character);

/// Moves a bind pose, whose origin may be anywhere, to where a viewer shows the character's skin standing: in its node
/// pose, which is still `character.rest`. `clip_ankles` is the height of an ankle that is down in the file's clips; it
/// tells a node pose that is a leap from one that stands on something.
[[nodiscard]] std::vector<Affine> put_on_floor(const Character& character, std::vector<Affine> bind,
                                               std::optional<double> clip_ankles);

/// A prop is often bound far from the body, and only the node pose puts it in the hand. This moves each such joint of a
/// reference pose that was a bind pose to where the node pose has it on its parent. The character must have legs or
/// arms.
void keep_props_where_shown(Character& character);

/// Whether its legs are mere stubs. A person's are about half of the height, and these are under half of that.
[[nodiscard]] inline bool has_stubs(const Character& character) {
    return character.leg_length < 0.25 * character.height;
}

}  // namespace rigbake
