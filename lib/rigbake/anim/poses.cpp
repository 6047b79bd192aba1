#include "rigbake/anim/poses.hpp"

#include "rigbake/anim/pose.hpp"
#include "rigbake/maths/simd/kernels.hpp"

namespace rigbake {
namespace {

/// Floats place a joint this far from its parent to within a few micrometres.
constexpr float kFarthestInFloatsM = 16;

void set_position(JointBlock& block, int lane, const Vec3& position) {
    block.x[lane] = position.x;
    block.y[lane] = position.y;
    block.z[lane] = position.z;
}

void set_lane(JointBlock& block, int lane, const Vec3& position, const Quatf& rotation, double scale) {
    set_position(block, lane, position);
    block.rotations.set(lane, rotation);
    block.scale[lane] = static_cast<float>(scale);
}

/// A channel's keys on some frames, which go into `picked`. `rest` must outlive them.
template <class T>
KeyRun<T> keys_at(const Channel<T>& channel, const T& rest, std::span<const int> frames, Lanes<T>& picked) {
    if (channel.values.size() < 2) return keys_from(channel, rest, 0);
    std::ranges::transform(frames, picked.begin(), [&](int frame) { return channel.values[frame]; });
    return {picked.data(), true};
}

/// A joint in the world, if neither it nor any above it moves.
std::optional<Affine> still_world(const Skeleton& skeleton, const Clip& clip, int joint) {
    if (varies_from_above(skeleton, clip, joint, &Track::varies)) return std::nullopt;
    Affine world;
    for (; joint != kNoJoint; joint = skeleton[joint].parent)
        world = to_affine(local_at(skeleton, clip, joint, 0)) * world;
    return world;
}

/// A block reads from more tracks at once than a processor follows by itself, so the next one's keys are asked for.
template <class T>
void prefetch_block([[maybe_unused]] const Channel<T>& channel, [[maybe_unused]] int first) {
#ifdef __GNUC__
    constexpr int kKeysInLine = 64 / sizeof(T);
    const int end = std::min(first + kBlockFrames, static_cast<int>(channel.values.size()));
    for (int frame = first; frame < end; frame += kKeysInLine) __builtin_prefetch(&channel.values[frame]);
#endif
}

}  // namespace

PoseBlock::PoseBlock(const Skeleton& skeleton, const Clip& clip, std::span<const int> samples)
    : skeleton_(skeleton),
      clip_(clip),
      samples_(samples),
      slots_(skeleton.joints.size() + 1),
      is_known_(slots_.size(), 0) {
    slots_[0] = std::make_unique<Slot>();
    for (int lane = 0; lane < kBlockFrames; ++lane) set_lane(slots_[0]->block, lane, Vec3(0), kNoRotation, 1);
    is_known_[0] = 1;
}

int PoseBlock::load(int first, int most) {
    for (const int joint : computed_) is_known_[joint + 1] = 0;
    computed_.clear();
    first_ = first;
    const int frames = samples_.empty() ? clip_.frames : static_cast<int>(samples_.size());
    return count_ = std::min({most, kBlockFrames, frames - first});
}

Vec3 PoseBlock::to_world(const SkinPoint& point, int lane) const {
    // Offsets from one place, so that weights that do not quite sum to one cost nothing far from the origin.
    const auto by = [&](const SkinPoint::Tie& tie) { return to_world(tie.joint, tie.local, lane); };
    const Vec3 first = by(point.ties[0]);
    Vec3 sum(0);
    for (std::size_t i = 1; i < point.ties.size() && point.ties[i].weight > 0; ++i)
        sum += (by(point.ties[i]) - first) * double{point.ties[i].weight};
    return first + sum;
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
    Lanes<Vec3f> translations;
    Lanes<Quatf> rotations;
    Lanes<Vec3f> scales;
    const auto keys = [&]<class T>(const Channel<T>& channel, const T& held, Lanes<T>& picked) {
        if (!samples_.empty()) return keys_at(channel, held, samples_.subspan(first_, count_), picked);
        prefetch_block(channel, first_ + count_);
        return keys_from(channel, held, first_);
    };
    const LocalKeys local{keys(track.translation, translation, translations), keys(track.rotation, rotation, rotations),
                          keys(track.scale, scale, scales)};
    own.bases.clear();
    const auto compose = [&](float farthest) {
        return parent.bases.empty() && kernels().compose(parent.block, local, count_, farthest, own.block);
    };
    if (!compose(kFarthestInFloatsM)) {
        // Most often it is the hips that travel far, from a parent that stays still. Only their place needs doubles.
        const std::optional<Affine> above = still_world(skeleton_, clip_, skeleton_[joint].parent);
        if (above && !track.translation.values.empty() && compose(HUGE_VALF)) {
            for (int lane = 0; lane < count_; ++lane)
                set_position(own.block, lane, *above * Vec3(track.translation.at(frame(lane))));
        } else {
            compute_in_doubles(joint);
        }
    }
    is_known_[joint + 1] = 1;
}

void PoseBlock::compute_in_doubles(int joint) const {
    Slot& own = *slots_[joint + 1];
    const int parent = skeleton_[joint].parent;
    if (!slots_[parent + 1]->bases.empty()) {
        for (int lane = 0; lane < count_; ++lane) {
            const Affine exact = world(parent, lane) * to_affine(local_at(skeleton_, clip_, joint, frame(lane)));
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
        pose.seek(frame(lane));
        set_lane(own.block, lane, pose.position(joint), pose.rotation(joint), pose.scale(joint));
        own.bases.push_back(pose.world(joint).basis);
        even = even && pose.is_even(joint);
    }
    if (even) own.bases.clear();
}

Quatf* BlockEditor::rotation_keys(int joint) {
    Channel<Quatf>& channel = edited_.tracks[joint].rotation;
    fill_channel(channel, Quatf(skeleton_[joint].rest.rotation), edited_.frames);
    return &channel.values[first()];
}

void BlockEditor::turn(int joint, const VectorBlock& turns) {
    Quatf* keys = rotation_keys(joint);
    kernels().turn_keys({keys, true}, turns, false, count(), keys);
    forget(joint);
}

void BlockEditor::orient(int joint, const RotationBlock& world_rotations) {
    const RotationBlock& now = (*this)[joint].rotations;
    if (!kernels().differ(now, world_rotations, count())) return;
    if (is_even(joint)) {
        kernels().orient((*this)[skeleton_[joint].parent].rotations, now, world_rotations, count(),
                         rotation_keys(joint));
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
