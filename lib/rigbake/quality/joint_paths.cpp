#include "rigbake/quality/joint_paths.hpp"

#include "rigbake/body/body_joint.hpp"
#include "rigbake/body/ranges.hpp"
#include "rigbake/retarget/leg_fold.hpp"

namespace rigbake {
namespace {

/// The bones of the limbs and the back, less those whose keys cannot change their length.
std::vector<BoneLengths> bones_that_may_stretch(const Character& character, const Clip& clip) {
    const Rig& rig = character.rig;
    const Skeleton& skeleton = character.skeleton;
    std::vector<BoneLengths> bones;
    for (const Chain& chain : chains_of(character)) {
        if (chain.kind != ChainKind::leg && chain.kind != ChainKind::arm) continue;
        for (std::size_t k = 1; k < chain.joints.size(); ++k) bones.push_back({chain.joints[k - 1], chain.joints[k]});
        bones.push_back({chain.joints.back(), chain.toes});
    }
    for (const std::vector<int>& chain : {rig.spine, rig.neck, {rig.head}}) {
        for (const int joint : chain) {
            if (joint != kNoJoint) bones.push_back({skeleton[joint].parent, joint});
        }
    }
    std::erase_if(bones, [](const BoneLengths& bone) { return bone.from == kNoJoint || bone.to == kNoJoint; });
    // One is kept in any case, so that the clip has the figure.
    const auto is_rigid = [&](const BoneLengths& bone) {
        const auto is_even = [](const Vec3& s) { return glm::distance(s, Vec3(s.x)) < 1e-4 * std::abs(s.x); };
        for (int j = bone.from; j != kNoJoint; j = skeleton[j].parent) {
            if (clip.tracks[j].scale.values.size() > 1 || !is_even(local_at(skeleton, clip, j, 0).scale)) return false;
        }
        return skeleton[bone.to].parent == bone.from && clip.tracks[bone.to].translation.values.size() < 2;
    };
    if (!bones.empty()) bones.erase(std::remove_if(bones.begin() + 1, bones.end(), is_rigid), bones.end());
    return bones;
}

/// A person's. Which way they bend is known only from a neutral pose.
std::vector<Hinge> hinges_of(const Character& character) {
    std::vector<Hinge> hinges;
    if (character.rig.quadruped || !character.rest_is_neutral) return hinges;
    for (const Chain& limb : chains_of(character)) {
        if (limb.middle == kNoJoint || limb.joints.size() != 3) continue;
        const int carrier = character.skeleton[limb.middle].parent;
        if (carrier == kNoJoint || (limb.kind == ChainKind::leg && has_bent_stance(character))) continue;
        const Vec3 bone = unit_or(character.rest[limb.middle].position - character.rest[limb.joints[0]].position, kUp);
        hinges.push_back(
            {{limb.joints[0], limb.middle, limb.joints[2]},
             carrier,
             glm::conjugate(orientation(character.rest[carrier].basis)) * unit_or(reject(limb.bend, bone), Vec3(0))});
    }
    return hinges;
}

}  // namespace

JointPaths::JointPaths(const Character& character, const Clip& clip, Wanted wanted)
    : body_joint(moving_body(character, clip)), rig_(character.rig), wanted_(wanted) {
    wanted_.root = wanted.root && rig_.root != kNoJoint && rig_.root != body_joint && rig_.has_legs();
    wanted_.lines = wanted.lines && rig_.has_legs();
    const auto turns = [](const Track& track) { return track.rotation.values.size() > 1; };
    root_turns_ = wanted_.root && varies_from_above(character.skeleton, clip, rig_.root, turns);
    if (wanted.lengths) bones = bones_that_may_stretch(character, clip);
    if (wanted.hinges) hinges_ = hinges_of(character);
    body.reserve(clip.frames);
    if (wanted_.lines) lines.reserve(clip.frames);
}

void JointPaths::add(const PoseBlock& block) {
    for (int lane = 0; lane < block.count(); ++lane) {
        body.push_back(block[body_joint].position(lane));
        if (wanted_.root) root.push_back(block[rig_.root].position(lane));
    }
    for (BoneLengths& bone : bones) {
        const JointBlock& from = block[bone.from];
        const JointBlock& to = block[bone.to];
        for (int lane = 0; lane < block.count(); ++lane)
            bone.metres.push_back(glm::distance(from.position(lane), to.position(lane)));
    }
    if (root_turns_) add_turns(block);
    for (const Hinge& hinge : hinges_) add_hinge(hinge, block);
    if (wanted_.lines) add_body_lines(rig_, block, lines);
}

/// Summed from frame to frame, since a body that rolls or flips has no heading to read.
void JointPaths::add_turns(const PoseBlock& block) {
    for (std::size_t k = 0; k < last_rotations_.size(); ++k) {
        std::vector<double>& turns = k == 0 ? root_turn : body_turn;
        const JointBlock& joint = block[k == 0 ? rig_.root : body_joint];
        for (int lane = 0; lane < block.count(); ++lane) {
            const Quat now = joint.rotation(lane);
            const Quat before = std::exchange(last_rotations_[k], now);
            turns.push_back(block.first() + lane <= wanted_.first
                                ? 0
                                : turns.back() + to_axis_angle(now * glm::conjugate(before)).y);
        }
    }
}

void JointPaths::add_hinge(const Hinge& hinge, const PoseBlock& block) {
    const JointBlock& top = block[hinge.joints[0]];
    const JointBlock& middle = block[hinge.joints[1]];
    const JointBlock& end = block[hinge.joints[2]];
    const JointBlock& carrier = block[hinge.carrier];
    const double tightest = std::cos(kTightestBend);
    for (int lane = std::max(wanted_.first - block.first(), 0); lane < block.count(); ++lane) {
        const Vec3 lower = unit_or(end.position(lane) - middle.position(lane), Vec3(0));
        const Vec3 upper = middle.position(lane) - top.position(lane);
        // The part of the bend that goes the wrong way. A sideways one is mostly a rig's way to twist the upper bone.
        const double backwards = glm::dot(lower, carrier.rotation(lane) * hinge.outwards);
        const double along = glm::dot(lower, upper);
        double past = backwards > 0 ? std::asin(std::min(backwards, 1.0)) : 0;
        if (along < 0 && along < tightest * glm::length(upper))
            past = std::max(past, angle_between(lower, upper) - kTightestBend);
        overbent.consider(past, hinge.joints[1], block.first() + lane);
    }
}

}  // namespace rigbake
