#pragma once

#include <memory>
#include <span>
#include <vector>

#include "rigbake/anim/clip.hpp"
#include "rigbake/maths/simd/blocks.hpp"

namespace rigbake {

/// Forward kinematics for a block of frames. Only the joints that are asked for, and their ancestors, are computed.
/// Each query takes kNoJoint for the world itself.
class PoseBlock {
public:
    /// With `samples`, which must outlive it, it sees only those frames of the clip, and numbers them from 0.
    PoseBlock(const Skeleton& skeleton, const Clip& clip, std::span<const int> samples = {});

    /// Goes to the frames from `first` on, up to `most`, the block's size or the clip's end. Returns how many they are.
    int load(int first, int most = kBlockFrames);
    [[nodiscard]] const Clip& clip() const { return clip_; }
    [[nodiscard]] int first() const { return first_; }
    [[nodiscard]] int count() const { return count_; }
    /// The clip's own frame on a lane.
    [[nodiscard]] int frame(int lane) const { return samples_.empty() ? first_ + lane : samples_[first_ + lane]; }

    [[nodiscard]] const JointBlock& operator[](int joint) const { return known(joint).block; }
    /// Whether the joint's axes are at right angles and of one length on all of the frames.
    [[nodiscard]] bool is_even(int joint) const { return known(joint).bases.empty(); }
    [[nodiscard]] Affine world(int joint, int lane) const {
        const Slot& own = known(joint);
        return {own.bases.empty() ? glm::mat3_cast(own.block.rotation(lane)) * double{own.block.scale[lane]}
                                  : own.bases[lane],
                own.block.position(lane)};
    }
    /// A point of a joint's space, or of the skin, in the world.
    [[nodiscard]] Vec3 to_world(int joint, const Vec3& point, int lane) const {
        const Slot& own = known(joint);
        return own.block.position(lane) + (own.bases.empty()
                                               ? own.block.rotation(lane) * point * double{own.block.scale[lane]}
                                               : own.bases[lane] * point);
    }
    [[nodiscard]] Vec3 to_world(const SkinPoint& point, int lane) const;

protected:
    /// After a change to a joint's keys.
    void forget(int joint);

    const Skeleton& skeleton_;

private:
    struct Slot {
        JointBlock block;
        std::vector<Mat3> bases;  ///< Its exact axes on each frame, if it is uneven.
    };

    const Slot& known(int joint) const {
        if (is_known_[joint + 1] == 0) compute_chain(joint);
        return *slots_[joint + 1];
    }
    void compute_chain(int joint) const;
    void compute(int joint) const;
    void compute_in_doubles(int joint) const;

    const Clip& clip_;
    std::span<const int> samples_;
    int first_ = 0;
    int count_ = 0;
    // By joint, from kNoJoint on.
    mutable std::vector<std::unique_ptr<Slot>> slots_;
    mutable std::vector<char> is_known_;
    mutable std::vector<int> computed_;  ///< Parents first.
};

/// A PoseBlock that also edits its clip, in world space. What hangs from an edited joint follows it.
class BlockEditor : public PoseBlock {
public:
    BlockEditor(const Skeleton& skeleton, Clip& clip) : PoseBlock(skeleton, clip), edited_(clip) {}

    /// Frames on which the joint is already turned so keep their keys.
    void orient(int joint, const RotationBlock& world_rotations);
    /// Turns a joint about itself, by turns in its parent's axes as `Kernels::turn_keys` takes them.
    void turn(int joint, const VectorBlock& turns);

private:
    /// The joint's rotations from the block's first frame on, once it has one for every frame.
    Quatf* rotation_keys(int joint);

    Clip& edited_;
};

/// A channel's keys from a frame on. `rest` must outlive them.
template <class T>
[[nodiscard]] KeyRun<T> keys_from(const Channel<T>& channel, const T& rest, int first) {
    if (channel.values.size() > 1) return {&channel.values[first], true};
    return {channel.values.empty() ? &rest : channel.values.data(), false};
}

/// Gives a channel a value for every frame, which is `rest` where it had none, and makes it blend between them.
template <class T>
void fill_channel(Channel<T>& channel, const T& rest, int frames) {
    channel.values.resize(frames, channel.values.empty() ? rest : T(channel.values[0]));
    channel.stepped = false;
}

/// Calls `visit(block, lane, frame)` for each of `frames` in turn.
template <class Visit>
void for_each_pose(const Skeleton& skeleton, const Clip& clip, Run frames, Visit visit) {
    PoseBlock block(skeleton, clip);
    for (int first = frames.first; first <= frames.last; first += kBlockFrames) {
        const int count = std::min(block.load(first), frames.last - first + 1);
        for (int lane = 0; lane < count; ++lane) visit(std::as_const(block), lane, first + lane);
    }
}

}  // namespace rigbake
