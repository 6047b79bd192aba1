#include "rigbake/retarget/feet.hpp"

namespace rigbake {

void flatten_foot(const Transfer& transfer, int side, Pose& from, PoseEditor& to) {
    const Side& own = transfer.target.rig.sides[side];
    const Side& theirs = transfer.source.rig.sides[side];
    const double leg = transfer.source.leg_length;
    const Vec3 ankle = from.position(theirs.foot);
    const double near_ground = 1 - smooth_step(((ankle.y - transfer.source_ground) / leg - 0.35) / 0.3);
    const double standing = smooth_step(((from.position(theirs.upper_leg).y - ankle.y) / leg - 0.1) / 0.25);
    for (const int joint : {own.foot, own.toes}) {
        if (joint == kNoJoint || (joint == own.toes && theirs.toes == kNoJoint)) continue;
        const int original = joint == own.foot ? theirs.foot : theirs.toes;
        const Quat sole = transfer.turn * from.rotation(original) * transfer.source_axes[original];
        const double pitch = pitch_of(sole);
        const double reduced = std::asin(transfer.roll_share * std::sin(std::clamp(pitch, -kPi / 2, kPi / 2)));
        const double upright =
            smooth_step((up_of(sole).y + 0.9) / 0.4) * smooth_step((0.95 - std::abs(left_of(sole).y)) / 0.25);
        to.orient(joint, rotation_about(pitch_axis(sole), (pitch - reduced) * near_ground * standing * upright) * sole *
                             glm::conjugate(transfer.target_axes[joint]));
    }
}

void level_planted_feet(const Transfer& transfer, const Gait& gait, Clip& result) {
    constexpr double kFadeS = 0.08;
    constexpr double kMostRocked = 25 * kDegree;
    constexpr double kOnItsSide = 50 * kDegree;
    PoseEditor to(transfer.target.skeleton, result);
    const Vec3 up = transfer.turn * gait.tilt * kUp;
    for (std::size_t s = 0; s < gait.feet.size(); ++s) {
        const FootMotion& foot = gait.feet[s];
        if (foot.shape.skinned || !transfer.target_feet[s].skinned) continue;
        std::vector<double> planted(gait.size(), 0);
        for (const Run& contact : foot.contacts) std::fill_n(planted.begin() + contact.first, contact.length(), 1.0);
        planted = upper_envelope(planted, gait.frames_in(kFadeS));
        const Side& side = transfer.target.rig.sides[s];
        for (int i = gait.own.first; i <= gait.own.last; ++i) {
            if (planted[i] == 0) continue;
            to.seek(gait.first_frame + i - gait.own.first);
            for (const int joint : {side.foot, side.toes}) {
                if (joint == kNoJoint) continue;
                const Vec3 left = left_of(to.rotation(joint) * transfer.target_axes[joint]);
                const Vec3 level = reject(left, up);
                const double rocks =
                    1 - smooth_step((angle_between(left, level) - kMostRocked) / (kOnItsSide - kMostRocked));
                to.turn(joint, blend(kNoRotation, shortest_arc(left, level), planted[i] * rocks));
            }
        }
    }
}

}  // namespace rigbake
