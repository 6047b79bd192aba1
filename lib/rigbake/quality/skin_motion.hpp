#pragma once

#include "rigbake/anim/poses.hpp"
#include "rigbake/quality/seams.hpp"
#include "rigbake/world/ground.hpp"

namespace rigbake {

/// The parts whose heights above the ground are told apart. Hands are an animal's front paws.
enum class Region : std::uint8_t { left_foot, right_foot, left_hand, right_hand, body };

constexpr int kRegionCount = 5;

/// What lengths are divided by to be those of a person: by the leg, or by the height where the legs are short.
[[nodiscard]] double body_size(const Character& character);

/// The largest of some measure so far, and where it was.
struct WorstPlace {
    double size = 0;
    int joint = kNoJoint;
    int frame = 0;

    void consider(double other_size, int other_joint, int other_frame) {
        if (other_size > size || joint == kNoJoint) *this = {std::max(other_size, 0.0), other_joint, other_frame};
    }
};

/// The lowest skin of a region on one frame.
struct LowPoint {
    float height = 1e30F;  ///< Metres above the ground. Unknown for a part that is high and not the lowest.
    int joint = kNoJoint;
};

/// What a skin does over a clip. Metres.
struct SkinMotion {
    std::array<std::vector<LowPoint>, kRegionCount> lowest;  ///< One a frame.
    /// For each hand and frame, the world velocity since the frame before of the point that was then its lowest.
    /// Zero for a hand that was far from the ground.
    std::array<std::vector<Vec3f>, 2> hand_velocity;
    WorstPlace inside;  ///< The percentage of the forearms and hands that is inside the trunk, the head or a thigh.
    WorstPlace tear;    ///< The widest gap that has to open somewhere in the skin.
    WorstPlace cloth;   ///< The deepest that loose skin is under the ground.
};

/// Which parts of a `SkinMotion` are read.
struct SkinParts {
    bool heights = true;  ///< With the hands' velocities, and the cloth.
    bool inside = true;
    bool tear = true;
};

/// Frames before `first` have heights, but no say in the worst places. `share` is given each block of poses.
[[nodiscard]] SkinMotion read_skin_motion(const Character& character, const SkinSeams& seams, const Clip& clip,
                                          const Ground& ground, int first, SkinParts parts,
                                          const std::function<void(const PoseBlock&)>& share);

}  // namespace rigbake
