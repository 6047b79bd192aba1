#pragma once

#include <cstdint>
#include <vector>

#include "rigbake/anim/clip.hpp"

namespace rigbake {

/// Exporters leave noise in scales that are meant to be even. Taking their mean moves a child by micrometres.
[[nodiscard]] inline bool is_even_scale(const Vec3& scale) {
    return std::abs(scale.x - scale.y) + std::abs(scale.x - scale.z) <= 1e-5 * std::abs(scale.x);
}

/// Forward kinematics for one frame of a clip. Only the joints that are asked for, and their ancestors, are computed.
/// Each query takes kNoJoint for the world itself.
class Pose {
public:
    Pose(const Skeleton& skeleton, const Clip& clip);

    void seek(int frame) {
        frame_ = frame;
        slot(kNoJoint).stamp = ++stamp_;
    }
    [[nodiscard]] int frame() const { return frame_; }
    [[nodiscard]] const Skeleton& skeleton() const { return skeleton_; }
    [[nodiscard]] Transform local(int joint) const { return local_at(skeleton_, clip_, joint, frame_); }

    [[nodiscard]] Affine world(int joint);
    [[nodiscard]] Vec3 position(int joint) { return known(joint).position; }
    [[nodiscard]] Quat rotation(int joint) { return known(joint).rotation; }
    /// The length of the joint's axes, or their geometric mean.
    [[nodiscard]] double size(int joint) { return std::abs(known(joint).scale); }
    /// The same, negative under a mirror.
    [[nodiscard]] double scale(int joint) { return known(joint).scale; }
    /// Whether the joint's axes are at right angles and of one length, so that turning it changes no shape.
    [[nodiscard]] bool is_even(int joint) { return !known(joint).uneven; }

    /// A point from a joint's space to the world, and back.
    [[nodiscard]] Vec3 to_world(int joint, const Vec3& point) {
        const Slot& own = known(joint);
        return own.uneven ? world(joint) * point : own.position + own.rotation * (point * own.scale);
    }
    [[nodiscard]] Vec3 from_world(int joint, const Vec3& point) {
        const Slot& own = known(joint);
        return own.uneven || own.scale == 0 ? inverse(world(joint)) * point
                                            : glm::conjugate(own.rotation) * (point - own.position) * (1 / own.scale);
    }

protected:
    /// Brings what was computed up to date after a change to `joint`.
    void changed(int joint);
    /// The same, when it is even and only its world rotation has changed.
    void turned(int joint, const Quat& world_rotation);

private:
    /// A joint in the world. Nearly all are scaled evenly, and for those no matrix is needed.
    struct Slot {
        Quat rotation = kNoRotation;
        Vec3 position{0};
        double scale = 1;
        std::uint64_t stamp = 0;  ///< The slot is valid while this is the pose's.
        // A list of the children that have been computed.
        int first_child = kNoJoint;
        int next_sibling = kNoJoint;
        bool uneven = false;  ///< Its exact axes are in `bases_`.
    };

    Slot& slot(int joint) { return slots_[joint + 1]; }
    const Slot& known(int joint) {
        if (slot(joint).stamp != stamp_) compute_chain(joint);
        return slot(joint);
    }
    void compute_chain(int joint);
    void compute(int joint);
    void compute_uneven(int joint);
    void forget_children(int joint);

    const Skeleton& skeleton_;
    const Clip& clip_;
    int frame_ = 0;
    std::uint64_t stamp_ = 0;
    std::vector<Slot> slots_;
    std::vector<Mat3> bases_;
    std::vector<int> stack_;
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
