#include "rigbake/retarget/transfer.hpp"

#include "rigbake/anim/poses.hpp"
#include "rigbake/maths/simd/kernels.hpp"

namespace rigbake {
namespace {

template <class T>
void repeat_first_key(Channel<T>& channel) {
    if (!channel.values.empty()) std::ranges::fill(channel.values, T(channel.values[0]));
}

/// The root goes as the source's does, so that root motion stays root motion.
void carry_root(const Transfer& transfer, const Clip& clip, Clip& result) {
    const int source_root = transfer.source.rig.root;
    const int target_root = transfer.target.rig.root;
    if (source_root == kNoJoint || target_root == kNoJoint) return;
    const Affine& rest = transfer.source.rest[source_root];
    const Affine& own_rest = transfer.target.rest[target_root];
    const Quat rest_rotation = orientation(rest.basis);
    const Quat to_own = glm::conjugate(transfer.turn * rest_rotation) * orientation(own_rest.basis);
    const bool moves = varies_from_above(transfer.source.skeleton, clip, source_root, &Track::varies) ||
                       varies_from_above(transfer.target.skeleton, result, target_root, &Track::varies);
    const int frames = moves ? clip.frames : 1;
    Pose from(transfer.source.skeleton, clip);
    // A root that is never upright holds a change of axes, and no motion.
    constexpr double kMostTilt = 45 * kDegree;
    bool is_ever_upright = false;
    for (int f = 0; f < frames && !is_ever_upright; ++f) {
        from.seek(f);
        is_ever_upright =
            angle_between(from.rotation(source_root) * glm::conjugate(rest_rotation) * kUp, kUp) < kMostTilt;
    }
    PoseEditor to(transfer.target.skeleton, result);
    for (int f = 0; f < frames && is_ever_upright; ++f) {
        from.seek(f);
        to.seek(f);
        const Vec3 moved =
            (from.position(source_root) - rest.position) * Vec3(transfer.travel, transfer.scale, transfer.travel);
        if (glm::length(moved) > 1e-6 * transfer.target.leg_length)
            to.move_to(target_root, own_rest.position + transfer.turn * moved);
        to.orient(target_root, transfer.turn * from.rotation(source_root) * to_own);
    }
    if (moves) return;
    repeat_first_key(result.tracks[target_root].translation);
    repeat_first_key(result.tracks[target_root].rotation);
}

/// A joint that keeps one angle to its parent comes out of the world's axes with noise, which would cost a key a frame.
void hold_if_still(Channel<Quatf>& channel) {
    constexpr float kNoise = 2e-6F;
    std::vector<Quatf>& keys = channel.values;
    const auto is_still = [&](const Quatf& key) {
        const Quatf apart = glm::dot(key, keys[0]) < 0 ? key + keys[0] : key - keys[0];
        return glm::dot(apart, apart) < kNoise * kNoise;
    };
    if (keys.size() > 1 && std::all_of(keys.begin(), keys.end(), is_still)) keys = {keys[0]};
}

}  // namespace

void pose_roles(const Transfer& transfer, const Clip& clip, Clip& result) {
    carry_root(transfer, clip, result);
    PoseBlock source(transfer.source.skeleton, clip);
    BlockEditor target(transfer.target.skeleton, result);
    RotationBlock wanted;
    RotationBlock next;
    for (int first = 0; first < clip.frames; first += kBlockFrames) {
        const int count = source.load(first);
        target.load(first);
        for (const RolePair& pair : transfer.pairs) {
            const auto carry = [&](int joint, RotationBlock& out) {
                kernels().multiply(transfer.turn, source[joint].rotations,
                                   transfer.source_axes[joint] * glm::conjugate(transfer.target_axes[pair.target]),
                                   count, out);
            };
            carry(pair.from, wanted);
            if (pair.to != pair.from) {
                carry(pair.to, next);
                kernels().blend(wanted, next, static_cast<float>(pair.share), count, wanted);
            }
            target.orient(pair.target, wanted);
        }
    }
    for (const RolePair& pair : transfer.pairs) hold_if_still(result.tracks[pair.target].rotation);
}

}  // namespace rigbake
