#include "rigbake/retarget/transfer.hpp"

namespace rigbake {
namespace {

/// The root goes as the source's does, so that root motion stays root motion.
void carry_root(const Transfer& transfer, Pose& from, PoseEditor& to) {
    const int source_root = transfer.source.rig.root;
    const int target_root = transfer.target.rig.root;
    if (source_root == kNoJoint || target_root == kNoJoint) return;
    const Affine& rest = transfer.source.rest[source_root];
    const Vec3 moved =
        (from.position(source_root) - rest.position) * Vec3(transfer.travel, transfer.scale, transfer.travel);
    const Quat turned = from.rotation(source_root) * glm::conjugate(orientation(rest.basis));
    if (glm::length(moved) > 1e-6 * transfer.target.leg_length)
        to.move_to(target_root, transfer.target.rest[target_root].position + transfer.turn * moved);
    to.orient(target_root, transfer.turn * turned * glm::conjugate(transfer.turn) *
                               orientation(transfer.target.rest[target_root].basis));
}

}  // namespace

void pose_roles(const Transfer& transfer, Pose& from, PoseEditor& to) {
    carry_root(transfer, from, to);
    for (const RolePair& pair : transfer.pairs) {
        const auto axes = [&](int joint) { return from.rotation(joint) * transfer.source_axes[joint]; };
        const Quat wanted = pair.from == pair.to ? axes(pair.from) : blend(axes(pair.from), axes(pair.to), pair.share);
        to.orient(pair.target, transfer.turn * wanted * glm::conjugate(transfer.target_axes[pair.target]));
    }
}

void attach_ends(const Character& character, PoseEditor& pose) {
    for (const Side& side : character.rig.sides) {
        for (const auto& [lower, end] : {std::pair{side.lower_leg, side.foot}, {side.lower_arm, side.hand}}) {
            if (lower == kNoJoint || end == kNoJoint || is_ancestor(character.skeleton, lower, end)) continue;
            pose.move_to(end, pose.to_world(lower, inverse(character.rest[lower]) * character.rest[end].position));
        }
    }
}

}  // namespace rigbake
