#include "rigbake/anim/pose.hpp"

namespace rigbake {

Pose::Pose(const Skeleton& skeleton, const Clip& clip)
    : skeleton_(skeleton), clip_(clip), world_(skeleton.joints.size()), known_(skeleton.joints.size(), 0) {}

void Pose::seek(int frame) {
    frame_ = frame;
    for (const int joint : computed_) known_[joint] = 0;
    computed_.clear();
}

Affine Pose::world(int joint) {
    if (joint == kNoJoint) return {};
    for (int j = joint; j != kNoJoint && known_[j] == 0; j = skeleton_[j].parent) pending_.push_back(j);
    for (; !pending_.empty(); pending_.pop_back()) {
        const int j = pending_.back();
        const int parent = skeleton_[j].parent;
        world_[j] = parent == kNoJoint ? to_affine(local(j)) : world_[parent] * to_affine(local(j));
        known_[j] = 1;
        computed_.push_back(j);
    }
    return world_[joint];
}

void Pose::invalidate(int joint) {
    std::size_t kept = 0;
    for (const int j : computed_) {
        const int parent = skeleton_[j].parent;
        if (j == joint || (parent != kNoJoint && known_[parent] == 0)) {
            known_[j] = 0;
        } else {
            computed_[kept++] = j;
        }
    }
    computed_.resize(kept);
}

void PoseEditor::turn(int joint, const Quat& rotation) {
    if (rotation == kNoRotation) return;
    const Quat parent = this->rotation(skeleton()[joint].parent);
    set_local_rotation(joint, glm::conjugate(parent) * rotation * parent * local(joint).rotation);
}

void PoseEditor::point(int joint, const Vec3& from, const Vec3& to) {
    // In the parent's space, where the direction comes out exact even if the parent is scaled unevenly.
    const Affine to_parent = inverse(world(skeleton()[joint].parent));
    const Transform now = local(joint);
    const Quat arc = shortest_arc(to_parent * from - now.translation, to_parent * to - now.translation);
    set_local_rotation(joint, arc * now.rotation);
}

void PoseEditor::orient(int joint, const Quat& world_rotation) {
    // One pass is exact unless a parent is scaled unevenly; then each further pass takes up most of the rest.
    for (int pass = 0; pass < 8; ++pass) {
        const Quat missing = world_rotation * glm::conjugate(rotation(joint));
        if (glm::length(Vec3(missing.x, missing.y, missing.z)) < 2e-7) return;
        turn(joint, missing);
    }
}

void PoseEditor::move_to(int joint, const Vec3& world_position) {
    if (glm::distance(world_position, position(joint)) <= 1e-12 * glm::length(world_position)) return;
    set_local_translation(joint, inverse(world(skeleton()[joint].parent)) * world_position);
}

void PoseEditor::restore(int joint, const Affine& world) {
    move_to(joint, world.position);
    orient(joint, orientation(world.basis));
}

void PoseEditor::set_local_rotation(int joint, const Quat& rotation) {
    set_rotation(skeleton(), edited_, joint, frame(), glm::normalize(rotation));
    invalidate(joint);
}

void PoseEditor::set_local_translation(int joint, const Vec3& translation) {
    set_translation(skeleton(), edited_, joint, frame(), translation);
    invalidate(joint);
}

void PoseEditor::set_local_scale(int joint, const Vec3& scale) {
    set_scale(skeleton(), edited_, joint, frame(), scale);
    invalidate(joint);
}

}  // namespace rigbake
