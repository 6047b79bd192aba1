#pragma once

#include "rigbake/quality/performance.hpp"
#include "rigbake/quality/skin_motion.hpp"

namespace rigbake {

/// A bone whose length may change.
struct BoneLengths {
    int from = kNoJoint;
    int to = kNoJoint;
    std::vector<double> metres;
};

/// A knee or an elbow.
struct Hinge {
    std::array<int, 3> joints{};  ///< Its limb's.
    int carrier = kNoJoint;       ///< The joint that it hangs from,
    Vec3 outwards{0};             ///< and in whose axes it goes this way as it bends.
};

/// What the checks read of the joints in the world, with a value for each frame. It is gathered from the blocks of
/// poses that the skin is read from, so that no pose is computed twice.
struct JointPaths {
    /// What is not wanted stays empty. Frames before `first` have no say in the worst places.
    struct Wanted {
        bool lengths = true;
        bool hinges = true;
        bool root = true;
        bool lines = false;
        int first = 0;
    };
    JointPaths(const Character& character, const Clip& clip, Wanted wanted);

    /// Each block of the clip, in turn.
    void add(const PoseBlock& block);

    int body_joint = kNoJoint;
    std::vector<Vec3> body;
    std::vector<Vec3> root;
    /// Radians about the vertical since the first frame. Both are empty for a root that does not turn.
    std::vector<double> root_turn, body_turn;
    std::vector<BoneLengths> bones;
    std::vector<BodyLines> lines;
    WorstPlace overbent;  ///< The radians by which a knee or an elbow is bent backwards, or folded too far.

private:
    void add_turns(const PoseBlock& block);
    void add_hinge(const Hinge& hinge, const PoseBlock& block);

    const Rig& rig_;
    Wanted wanted_;
    bool root_turns_ = false;
    std::array<Quat, 2> last_rotations_{kNoRotation, kNoRotation};  ///< Of the root and the body.
    std::vector<Hinge> hinges_;
};

}  // namespace rigbake
