#pragma once

#include <cstdint>
#include <vector>

#include "rigbake/anim/clip.hpp"

namespace rigbake {

/// Forward kinematics for one frame of a clip. Only the joints that are asked for, and their ancestors, are computed.
class Pose {
public:
    Pose(const Skeleton& skeleton, const Clip& clip);

    void seek(int frame);
    [[nodiscard]] int frame() const { return frame_; }
    [[nodiscard]] const Skeleton& skeleton() const { return skeleton_; }
    [[nodiscard]] Transform local(int joint) const { return local_at(skeleton_, clip_, joint, frame_); }

    /// The identity for kNoJoint.
    [[nodiscard]] Affine world(int joint);
    [[nodiscard]] Vec3 position(int joint) { return world(joint).position; }
    [[nodiscard]] Quat rotation(int joint) { return orientation(world(joint).basis); }

protected:
    /// Drops the cached world transforms of `joint` and all that hangs from it.
    void invalidate(int joint);

private:
    const Skeleton& skeleton_;
    const Clip& clip_;
    int frame_ = 0;
    std::vector<Affine> world_;
    std::vector<std::uint8_t> known_;
    std::vector<int> computed_;  ///< The joints that are known, parents first.
    std::vector<int> pending_;
};

/// A Pose that also edits its clip, in world space. What hangs from an edited joint follows it.
class PoseEditor : public Pose {
public:
    PoseEditor(const Skeleton& skeleton, Clip& clip) : Pose(skeleton, clip), edited_(clip) {}

    /// Turns a joint about itself by a world-space rotation.
    void turn(int joint, const Quat& rotation);
    /// Turns a joint so that the line from it to `from`, a point that it carries, goes through `to`.
    void point(int joint, const Vec3& from, const Vec3& to);
    void orient(int joint, const Quat& world_rotation);
    void move_to(int joint, const Vec3& world_position);
    /// Puts a joint back where `world` was, after something above it has moved.
    void restore(int joint, const Affine& world);
    void set_local_rotation(int joint, const Quat& rotation);
    void set_local_translation(int joint, const Vec3& translation);
    void set_local_scale(int joint, const Vec3& scale);

private:
    Clip& edited_;
};

}  // namespace rigbake
