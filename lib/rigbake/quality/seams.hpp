#pragma once

#include "rigbake/quality/loose_skin.hpp"

namespace rigbake {

/// A place where the skin of two joints meets.
struct SkinSeam {
    std::array<int, 2> joints{};
    std::array<Vec3, 2> points{};  ///< The one place, in each joint's space.
};

/// How a character's skin hangs together. Empty when it has none.
struct SkinSeams {
    std::vector<int> body_joints;  ///< Those that carry the body's own skin and no prop's, in order.
    std::vector<SkinSeam> list;
    std::vector<LooseSkin> loose;
};

[[nodiscard]] SkinSeams find_seams(const Character& character);

/// Given how wide each seam opens, the one that tears the skin, or -1 when there are none. Skin that overlaps at rest
/// need not be joined, so a gap counts only if no chain of tighter seams goes round it: this is the widest seam of a
/// minimum spanning tree.
[[nodiscard]] int widest_tear(const SkinSeams& seams, const std::vector<double>& gaps);

}  // namespace rigbake
