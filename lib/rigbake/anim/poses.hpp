#pragma once

#include <span>
#include <vector>

#include "rigbake/anim/clip.hpp"

namespace rigbake {

/// Forward kinematics works on this many frames at once.
constexpr int kBlockFrames = 64;

/// One joint in the world over a block of frames, as a structure of arrays. Positions are doubles, so that a character
/// far from the origin is as exact as one on it.
struct JointBlock {
    template <class T>
    using Lanes = std::array<T, kBlockFrames>;

    Lanes<double> x, y, z;
    Lanes<float> qw, qx, qy, qz;
    Lanes<float> scale;  ///< The length of its axes, or their geometric mean. Negative under a mirror.

    [[nodiscard]] Vec3 position(int lane) const { return {x[lane], y[lane], z[lane]}; }
    [[nodiscard]] Quat rotation(int lane) const { return {qw[lane], qx[lane], qy[lane], qz[lane]}; }
};

/// Some joints of a clip in the world, a block of frames at a time. It computes them and their ancestors only.
class PoseBlock {
public:
    /// kNoJoint among `joints` is the world itself.
    PoseBlock(const Skeleton& skeleton, const Clip& clip, std::span<const int> joints);

    /// Computes the frames from `first` on, up to the block's size or the clip's end, and returns how many they are.
    int load(int first);
    [[nodiscard]] const JointBlock& operator[](int joint) const { return blocks_[slots_[joint + 1]]; }

private:
    const Skeleton& skeleton_;
    const Clip& clip_;
    std::vector<int> order_;      ///< The joints to compute, parents first.
    std::vector<bool> is_exact_;  ///< For each of those: floats will not do, for it is far away or scaled unevenly.
    std::vector<int> slots_;      ///< By joint, from kNoJoint on: its place in `blocks_`.
    std::vector<JointBlock> blocks_;
};

/// Calls `visit(block, lane, frame)` for each of `frames` in turn.
template <class Visit>
void for_each_pose(const Skeleton& skeleton, const Clip& clip, std::span<const int> joints, Run frames, Visit visit) {
    PoseBlock block(skeleton, clip, joints);
    for (int first = frames.first; first <= frames.last; first += kBlockFrames) {
        const int count = std::min(block.load(first), frames.last - first + 1);
        for (int lane = 0; lane < count; ++lane) visit(std::as_const(block), lane, first + lane);
    }
}

}  // namespace rigbake
