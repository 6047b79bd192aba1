#pragma once

#include <bitset>

#include "rigbake/anim/poses.hpp"
#include "rigbake/body/character.hpp"

namespace rigbake {

/// The lines of a body that a pose is recognised by. Each limb has two, from the body outwards.
enum BodyLine : std::uint8_t {
    kTrunkLine,
    kHipLine,
    kLeftLeg,
    kRightLeg = 4,
    kLeftArm = 6,
    kRightArm = 8,
    kLineCount = 10
};

/// Unit vectors in the world. A line that the character lacks is zero.
using BodyLines = std::array<Vec3f, kLineCount>;

/// A clip with nothing of its skeleton or its travel left in it, so that it can be compared with one of another body.
struct Performance {
    std::vector<BodyLines> poses;  ///< One a frame; none for a character with no legs.
    Clip timing;                   ///< With no tracks.
};

/// How a config means a clip to differ from its source.
struct AskedChanges {
    std::bitset<kLineCount> lines;  ///< Those that a layer poses itself.
    bool mirrors = false;
    bool closes_loop = false;  ///< A line may change by as much as its two ends are apart,
    double blur_s = 0;         ///< and by as much as it moves in this time.
};

/// The joint that turns a line, or kNoJoint.
[[nodiscard]] int joint_of_line(const Rig& rig, int line);

/// The same line on the other side.
[[nodiscard]] constexpr int opposite_line(int line) {
    return line < kLeftLeg ? line : kLeftLeg + ((line - kLeftLeg) ^ 2);
}

/// Appends the block's frames. The rig must have legs.
void add_body_lines(const Rig& rig, const PoseBlock& block, std::vector<BodyLines>& poses);

[[nodiscard]] Performance read_performance(const Character& character, const Clip& clip);

}  // namespace rigbake
