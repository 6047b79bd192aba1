#include "rigbake/anim/poses.hpp"

#include "rigbake/anim/pose.hpp"
#include "rigbake/maths/simd/kernels.hpp"

namespace rigbake {
namespace {

/// Floats place a joint this far from its parent to within a few micrometres.
constexpr float kFarthestInFloatsM = 16;

template <class T>
KeyRun<T> keys_from(const Channel<T>& channel, const T& rest, int first) {
    if (channel.values.size() > 1) return {&channel.values[first], true};
    return {channel.values.empty() ? &rest : channel.values.data(), false};
}

void set_lane(JointBlock& block, int lane, const Vec3& position, const Quatf& rotation, double scale) {
    block.x[lane] = position.x;
    block.y[lane] = position.y;
    block.z[lane] = position.z;
    block.rotations.set(lane, rotation);
    block.scale[lane] = static_cast<float>(scale);
}

}  // namespace

PoseBlock::PoseBlock(const Skeleton& skeleton, const Clip& clip)
    : skeleton_(skeleton), clip_(clip), slots_(skeleton.joints.size() + 1), is_known_(slots_.size(), 0) {
    slots_[0] = std::make_unique<Slot>();
    for (int lane = 0; lane < kBlockFrames; ++lane) set_lane(slots_[0]->block, lane, Vec3(0), kNoRotation, 1);
    is_known_[0] = 1;
}

int PoseBlock::load(int first) {
    for (const int joint : computed_) is_known_[joint + 1] = 0;
    computed_.clear();
    first_ = first;
    return count_ = std::min(kBlockFrames, clip_.frames - first);
}

void PoseBlock::forget(int joint) {
    std::erase_if(computed_, [&](int j) {
        if (j == joint || is_known_[skeleton_[j].parent + 1] == 0) is_known_[j + 1] = 0;
        return is_known_[j + 1] == 0;
    });
}

void PoseBlock::compute_chain(int joint) const {
    const std::ptrdiff_t start = std::ssize(computed_);
    for (int j = joint; is_known_[j + 1] == 0; j = skeleton_[j].parent) computed_.push_back(j);
    std::reverse(computed_.begin() + start, computed_.end());
    std::for_each(computed_.begin() + start, computed_.end(), [&](int j) { compute(j); });
}

void PoseBlock::compute(int joint) const {
    if (!slots_[joint + 1]) slots_[joint + 1] = std::make_unique<Slot>();
    Slot& own = *slots_[joint + 1];
    const Slot& parent = *slots_[skeleton_[joint].parent + 1];
    const Track& track = clip_.tracks[joint];
    const Transform& rest = skeleton_[joint].rest;
    const Vec3f translation = rest.translation;
    const Quatf rotation = rest.rotation;
    const Vec3f scale = rest.scale;
    const LocalKeys local{keys_from(track.translation, translation, first_),
                          keys_from(track.rotation, rotation, first_), keys_from(track.scale, scale, first_)};
    // With no parent, a translation is only copied.
    const bool copied = skeleton_[joint].parent == kNoJoint && !track.translation.values.empty();
    own.bases.clear();
    if (!parent.bases.empty() ||
        !kernels().compose(parent.block, local, count_, copied ? HUGE_VALF : kFarthestInFloatsM, own.block))
        compute_in_doubles(joint);
    is_known_[joint + 1] = 1;
}

void PoseBlock::compute_in_doubles(int joint) const {
    Slot& own = *slots_[joint + 1];
    const int parent = skeleton_[joint].parent;
    if (!slots_[parent + 1]->bases.empty()) {
        for (int lane = 0; lane < count_; ++lane) {
            const Affine exact = world(parent, lane) * to_affine(local_at(skeleton_, clip_, joint, first_ + lane));
            set_lane(own.block, lane, exact.position, orientation(exact.basis),
                     std::cbrt(glm::determinant(exact.basis)));
            own.bases.push_back(exact.basis);
        }
        return;
    }
    // The parent's rotation is in floats, which is too coarse for a long way from it.
    Pose pose(skeleton_, clip_);
    bool even = true;
    for (int lane = 0; lane < count_; ++lane) {
        pose.seek(first_ + lane);
        set_lane(own.block, lane, pose.position(joint), pose.rotation(joint), pose.scale(joint));
        own.bases.push_back(pose.world(joint).basis);
        even = even && pose.is_even(joint);
    }
    if (even) own.bases.clear();
}

void BlockEditor::orient(int joint, const RotationBlock& world_rotations) {
    const RotationBlock& now = (*this)[joint].rotations;
    if (!kernels().differ(now, world_rotations, count())) return;
    if (is_even(joint)) {
        Channel<Quatf>& channel = edited_.tracks[joint].rotation;
        const Quatf held = channel.values.empty() ? Quatf(skeleton_[joint].rest.rotation) : channel.values[0];
        channel.values.resize(edited_.frames, held);
        channel.stepped = false;
        kernels().orient((*this)[skeleton_[joint].parent].rotations, now, world_rotations, count(),
                         &channel.values[first()]);
    } else {
        PoseEditor pose(skeleton_, edited_);
        for (int lane = 0; lane < count(); ++lane) {
            pose.seek(first() + lane);
            pose.orient(joint, world_rotations.at(lane));
        }
    }
    forget(joint);
}

}  // namespace rigbake
