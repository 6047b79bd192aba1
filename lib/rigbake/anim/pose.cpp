#include "rigbake/anim/pose.hpp"

namespace rigbake {
namespace {

/// Whether two rotations differ by no more than storing them as floats does.
bool is_same_rotation(const Quat& a, const Quat& b) {
    const Quat difference = glm::dot(a, b) < 0 ? a + b : a - b;
    return glm::dot(difference, difference) < 4e-14;
}

/// Frames are read in order, but from more tracks at once than a processor follows by itself.
template <class T>
void prefetch_after([[maybe_unused]] const Channel<T>& channel, [[maybe_unused]] int frame) {
#ifdef __GNUC__
    constexpr int kFramesAhead = 8;
    if (frame + kFramesAhead < std::ssize(channel.values)) __builtin_prefetch(&channel.values[frame + kFramesAhead]);
#endif
}

}  // namespace

Pose::Pose(const Skeleton& skeleton, const Clip& clip)
    : skeleton_(skeleton), clip_(clip), slots_(skeleton.joints.size() + 1), stack_(skeleton.joints.size()) {
    seek(0);
}

Affine Pose::world(int joint) {
    const Slot& own = known(joint);
    return {own.uneven ? bases_[joint] : glm::mat3_cast(own.rotation) * own.scale, own.position};
}

inline void Pose::compute(int joint) {
    const Slot& parent = slot(skeleton_[joint].parent);
    prefetch_after(clip_.tracks[joint].translation, frame_);
    prefetch_after(clip_.tracks[joint].rotation, frame_);
    const Transform now = local_at(skeleton_, clip_, joint, frame_);
    if (parent.uneven || !is_even_scale(now.scale)) {
        compute_uneven(joint);
        return;
    }
    Slot& own = slot(joint);
    own.position = parent.position + parent.rotation * (now.translation * parent.scale);
    own.rotation = parent.rotation * now.rotation;
    own.scale = parent.scale * (now.scale.x + (now.scale.y + now.scale.z - 2 * now.scale.x) * (1.0 / 3));
    own.uneven = false;
}

void Pose::compute_uneven(int joint) {
    const Affine exact = world(skeleton_[joint].parent) * to_affine(local(joint));
    bases_.resize(skeleton_.joints.size());
    bases_[joint] = exact.basis;
    Slot& own = slot(joint);
    own.position = exact.position;
    own.rotation = orientation(exact.basis);
    own.scale = std::cbrt(glm::determinant(exact.basis));
    own.uneven = true;
}

void Pose::compute_chain(int joint) {
    int count = 0;
    for (int j = joint; slot(j).stamp != stamp_; j = skeleton_[j].parent) stack_[count++] = j;
    while (count > 0) {
        const int j = stack_[--count];
        compute(j);
        Slot& own = slot(j);
        own.stamp = stamp_;
        own.first_child = kNoJoint;
        own.next_sibling = std::exchange(slot(skeleton_[j].parent).first_child, j);
    }
}

void Pose::forget_children(int joint) {
    int count = 0;
    for (stack_[count++] = joint; count > 0;) {
        for (int j = std::exchange(slot(stack_[--count]).first_child, kNoJoint); j != kNoJoint;
             j = slot(j).next_sibling) {
            slot(j).stamp = 0;
            stack_[count++] = j;
        }
    }
}

void Pose::changed(int joint) {
    if (slot(joint).stamp != stamp_) return;
    forget_children(joint);
    compute(joint);
}

void Pose::turned(int joint, const Quat& world_rotation) {
    if (slot(joint).first_child != kNoJoint) forget_children(joint);
    slot(joint).rotation = world_rotation;
}

void PoseEditor::turn(int joint, const Quat& rotation) {
    if (rotation == kNoRotation) return;
    if (is_even(joint)) {
        orient(joint, rotation * this->rotation(joint));
        return;
    }
    const Quat parent = this->rotation(skeleton()[joint].parent);
    set_local_rotation(joint, glm::conjugate(parent) * rotation * parent * local(joint).rotation);
}

void PoseEditor::point(int joint, const Vec3& from, const Vec3& to) {
    if (is_even(joint)) {
        turn(joint, shortest_arc(from - position(joint), to - position(joint)));
        return;
    }
    // In the parent's space, where the direction comes out exact even if the parent is scaled unevenly.
    const Affine to_parent = inverse(world(skeleton()[joint].parent));
    const Transform now = local(joint);
    const Quat arc = shortest_arc(to_parent * from - now.translation, to_parent * to - now.translation);
    set_local_rotation(joint, arc * now.rotation);
}

void PoseEditor::orient(int joint, const Quat& world_rotation) {
    const Quat goal = renormalised(world_rotation);
    if (is_even(joint)) {
        if (is_same_rotation(goal, rotation(joint))) return;
        set_rotation(skeleton(), edited_, joint, frame(), glm::conjugate(rotation(skeleton()[joint].parent)) * goal);
        turned(joint, goal);
        return;
    }
    // Under an uneven scale each pass takes up most of what is missing.
    for (int pass = 0; pass < 8 && !is_same_rotation(goal, rotation(joint)); ++pass)
        turn(joint, goal * glm::conjugate(rotation(joint)));
}

void PoseEditor::move_to(int joint, const Vec3& world_position) {
    const Vec3 move = world_position - position(joint);
    if (glm::dot(move, move) <= 1e-24 * glm::dot(world_position, world_position)) return;
    set_local_translation(joint, from_world(skeleton()[joint].parent, world_position));
}

void PoseEditor::restore(int joint, const Affine& world) {
    move_to(joint, world.position);
    orient(joint, orientation(world.basis));
}

void PoseEditor::set_local_rotation(int joint, const Quat& rotation) {
    set_rotation(skeleton(), edited_, joint, frame(), renormalised(rotation));
    changed(joint);
}

void PoseEditor::set_local_translation(int joint, const Vec3& translation) {
    set_translation(skeleton(), edited_, joint, frame(), translation);
    changed(joint);
}

void PoseEditor::set_local_scale(int joint, const Vec3& scale) {
    set_scale(skeleton(), edited_, joint, frame(), scale);
    changed(joint);
}

}  // namespace rigbake
