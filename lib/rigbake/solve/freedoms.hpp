#pragma once

#include <bit>

#include "rigbake/anim/poses.hpp"
#include "rigbake/body/chain.hpp"

namespace rigbake {

// The unknowns of the solve on one frame, which together are its correction. All zero leaves the pose as it is.

/// A set of the groups of unknowns that are freed or held together: these four, then each limb.
using Groups = std::uint32_t;
constexpr Groups kShift = 1;  ///< Of the pelvis,
constexpr Groups kTilt = 2;   ///< and its rotation.
constexpr Groups kSpine = 4;
constexpr Groups kNeck = 8;
constexpr Groups kPelvis = kShift | kTilt;
constexpr Groups kAllGroups = ~Groups{0};
constexpr int kFirstLimbGroup = 4;
constexpr int kMostGroups = 16;

/// Calls `visit(group)` for each of a set.
template <class Visit>
void for_each_group(Groups groups, Visit visit) {
    for (; groups != 0; groups &= groups - 1) visit(std::countr_zero(groups));
}

/// What it costs to change an unknown. Metres or radians.
struct Stiffness {
    double tolerance = 1;  ///< The change that costs 1.
    double ease_s = 0;     ///< A change spreads over about this long, before and after it is needed.
};

/// A joint that the correction turns, with one unknown for each of its axes.
struct Drive {
    int joint = kNoJoint;
    int group = 0;
    int first = 0;  ///< Its first unknown. The joints of the spine share theirs, as do those of the neck.
    int count = 0;
    /// In its parent's axes, and as long as its share of the unknown. The pelvis's are in its own.
    std::array<Vec3f, 3> axes{};
    int above = -1;  ///< The drive that carries it.
};

/// A limb's drives, or -1. A hinge's unknown is positive as it folds.
struct LimbDrives {
    Chain chain;
    Groups group = 0;
    int root = -1;
    std::vector<int> hinges;
    int toes = -1;
};

/// The first three unknowns shift the pelvis, if there is one: to the side, up and forward.
constexpr int kShiftUnknowns = 3;

struct Freedoms {
    std::vector<Stiffness> unknowns;
    std::vector<int> group_starts;  ///< The first unknown of each group, then their number.
    std::vector<Drive> drives;
    std::vector<int> drive_at;  ///< By joint: the nearest drive at or above it, or -1.
    std::vector<LimbDrives> limbs;
    int pelvis = kNoJoint;
    Vec3 pelvis_centre{0};  ///< Between the thighs, in that joint's space. It turns about this.

    [[nodiscard]] int size() const { return static_cast<int>(unknowns.size()); }
    [[nodiscard]] int group_count() const { return static_cast<int>(group_starts.size()) - 1; }
    /// The limb that ends in this joint, or null.
    [[nodiscard]] const LimbDrives* limb_ending_in(int joint) const;
    /// The groups that move a joint.
    [[nodiscard]] Groups groups_moving(int joint) const;
    /// Every limb's.
    [[nodiscard]] Groups limb_groups(ChainKind kind) const;
};

/// `limbs` take the place of the character's own that end in the same joint. `clip` shows which way hinges bend.
[[nodiscard]] Freedoms make_freedoms(const Character& character, const Clip& clip, std::vector<Chain> limbs = {});

/// Multiplies the tolerance and the ease of each unknown of those groups.
void scale_stiffness(Freedoms& freedoms, Groups groups, const Stiffness& factors);
/// The same for one drive, or for none if that is -1.
void scale_drive_stiffness(Freedoms& freedoms, int drive, const Stiffness& factors);

/// A correction on a block of frames.
struct CorrectionBlock {
    std::vector<const float*> values;  ///< By unknown: a value a lane.
    Lanes<Quat> headings{};            ///< From the axes of the pelvis's shift to the world's.
};

/// A drive's turn, as `Kernels::turn_keys` takes it.
[[nodiscard]] VectorBlock turns_of(const Drive& drive, const CorrectionBlock& correction, int count);

/// Gives the channels that `groups` change a key on every frame, which `apply_correction` needs of its `to`.
void fill_driven_channels(const Skeleton& skeleton, const Freedoms& freedoms, Groups groups, Clip& clip);

/// Writes the keys of `from`, corrected, into `to`, which may be the same clip: those of `groups`, on the frames that
/// `block` has loaded. `block` reads `to`, and must have computed nothing since it was loaded.
void apply_correction(const Skeleton& skeleton, const Freedoms& freedoms, Groups groups,
                      const CorrectionBlock& correction, const PoseBlock& block, const Clip& from, Clip& to);

}  // namespace rigbake
