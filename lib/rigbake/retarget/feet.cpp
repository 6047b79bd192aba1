#include "rigbake/retarget/feet.hpp"

#include "rigbake/maths/simd/kernels.hpp"

namespace rigbake {

void flatten_foot(const Transfer& transfer, int side, const PoseBlock& from, BlockEditor& to) {
    const Side& own = transfer.target.rig.sides[side];
    const Side& theirs = transfer.source.rig.sides[side];
    const double leg = transfer.source.leg_length;
    const Lanes<double>& ankle = from[theirs.foot].y;
    const Lanes<double>& hip = from[theirs.upper_leg].y;
    Lanes<double> shares{};
    for (int lane = 0; lane < from.count(); ++lane) {
        const double near_ground = 1 - smooth_step(((ankle[lane] - transfer.source_ground) / leg - 0.35) / 0.3);
        const double standing = smooth_step(((hip[lane] - ankle[lane]) / leg - 0.1) / 0.25);
        shares[lane] = near_ground * standing;
    }
    RotationBlock soles;
    for (const int joint : {own.foot, own.toes}) {
        if (joint == kNoJoint || (joint == own.toes && theirs.toes == kNoJoint)) continue;
        const int original = joint == own.foot ? theirs.foot : theirs.toes;
        kernels().multiply(transfer.turn, from[original].rotations, transfer.source_axes[original], from.count(),
                           soles);
        for (int lane = 0; lane < from.count(); ++lane) {
            if (shares[lane] == 0) continue;
            const Quat sole = soles.at(lane);
            const double pitch = pitch_of(sole);
            const double reduced = std::asin(transfer.roll_share * sin_cos(std::clamp(pitch, -kPi / 2, kPi / 2)).sin);
            const double upright =
                smooth_step((up_of(sole).y + 0.9) / 0.4) * smooth_step((0.95 - std::abs(left_of(sole).y)) / 0.25);
            soles.set(lane, rotation_about(pitch_axis(sole), (pitch - reduced) * shares[lane] * upright) * sole);
        }
        kernels().multiply(kNoRotation, soles, glm::conjugate(transfer.target_axes[joint]), from.count(), soles);
        to.orient(joint, soles);
    }
}

void level_planted_feet(const Transfer& transfer, const Gait& gait, Clip& result) {
    constexpr double kFadeS = 0.08;
    constexpr double kMostRocked = 25 * kDegree;
    constexpr double kOnItsSide = 50 * kDegree;
    BlockEditor to(transfer.target.skeleton, result);
    const Vec3 up = transfer.turn * gait.tilt * kUp;
    for (std::size_t s = 0; s < gait.feet.size(); ++s) {
        const FootMotion& foot = gait.feet[s];
        if (foot.shape.skinned || !transfer.target_feet[s].skinned) continue;
        std::vector<double> planted(gait.size(), 0);
        for (const Run& contact : foot.contacts) std::fill_n(planted.begin() + contact.first, contact.length(), 1.0);
        planted = upper_envelope(planted, gait.frames_in(kFadeS));
        const Side& side = transfer.target.rig.sides[s];
        for (int first = gait.own.first; first <= gait.own.last; first += kBlockFrames) {
            const int count = std::min(to.load(gait.first_frame + first - gait.own.first), gait.own.last - first + 1);
            for (const int joint : {side.foot, side.toes}) {
                if (joint == kNoJoint) continue;
                RotationBlock rotations = to[joint].rotations;
                for (int lane = 0; lane < count; ++lane) {
                    if (planted[first + lane] == 0) continue;
                    const Vec3 left = left_of(rotations.at(lane) * transfer.target_axes[joint]);
                    const Vec3 axis = glm::cross(up, left);
                    const double rock = arc_tangent(glm::dot(left, up), glm::length(axis));
                    const double share = 1 - smooth_step((std::abs(rock) - kMostRocked) / (kOnItsSide - kMostRocked));
                    rotations.set(lane, rotation_about(unit_or(axis, kForward), rock * share * planted[first + lane]) *
                                            rotations.at(lane));
                }
                to.orient(joint, rotations);
            }
        }
    }
}

}  // namespace rigbake
