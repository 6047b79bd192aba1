#include "rigbake/retarget/hips.hpp"

#include "rigbake/body/body_joint.hpp"
#include "rigbake/body/standing.hpp"

namespace rigbake {
namespace {

double ankle_height(const std::vector<FootShape>& feet) {
    return -(feet[0].heel.y + feet[1].heel.y) / 2;
}

Vec3 between_thighs(Pose& pose, const Rig& rig) {
    return (pose.position(rig.sides[0].upper_leg) + pose.position(rig.sides[1].upper_leg)) / 2.0;
}

Vec3 between_thighs(const PoseBlock& block, const Rig& rig, int lane) {
    return (block[rig.sides[0].upper_leg].position(lane) + block[rig.sides[1].upper_leg].position(lane)) / 2.0;
}

/// 1 while the hips are well above the lower ankle, falling to 0 as the body sits or lies.
double on_feet_share(const Character& source, double hips_height, double ankle) {
    return smooth_step((hips_height - ankle) / (0.5 * source.leg_length));
}

/// How much higher the source's hips are over its lower foot than they would be if its legs kept their length. A
/// cartoon's legs stretch and squash, and the target's do not. In the air, or off its feet, the hips lead instead.
Lanes<double> lifts_by_stretch(const Transfer& transfer, const PoseBlock& from) {
    const Character& source = transfer.source;
    std::array<Lanes<double>, 2> rigid_ankles;
    for (std::size_t s = 0; s < rigid_ankles.size(); ++s) {
        const Side& side = source.rig.sides[s];
        rigid_ankles[s] = from[side.foot].y;
        for (int j = side.foot; j != side.upper_leg && j != kNoJoint; j = source.skeleton[j].parent) {
            const int parent = source.skeleton[j].parent;
            if (from.clip().tracks[j].translation.values.empty() || parent == kNoJoint) continue;
            const Vec3 own_place = inverse(source.rest[parent]) * source.rest[j].position;
            for (int lane = 0; lane < from.count(); ++lane)
                rigid_ankles[s][lane] += from.to_world(parent, own_place, lane).y - from[j].y[lane];
        }
    }
    Lanes<double> lifts{};
    for (int lane = 0; lane < from.count(); ++lane) {
        const double ankle = std::min(from[source.rig.sides[0].foot].y[lane], from[source.rig.sides[1].foot].y[lane]);
        const double flies =
            smooth_step((ankle - transfer.source_ground - ankle_height(transfer.source_feet)) / source.leg_length);
        const double stands = on_feet_share(source, between_thighs(from, source.rig, lane).y, ankle);
        lifts[lane] = (std::min(rigid_ankles[0][lane], rigid_ankles[1][lane]) - ankle) * stands * (1 - flies);
    }
    return lifts;
}

}  // namespace

void place_hips(const Transfer& transfer, const PoseBlock& from, const PoseBlock& posed, PoseEditor& to) {
    const int body = body_joint(transfer.target);
    const Lanes<double> lifts = lifts_by_stretch(transfer, from);
    for (int lane = 0; lane < from.count(); ++lane) {
        // Heights are scaled from the ankles up, since feet are not in proportion to legs.
        const Vec3 hips = between_thighs(from, transfer.source.rig, lane);
        const double above_ankles =
            (hips.y - lifts[lane] - transfer.source_ground - ankle_height(transfer.source_feet)) * transfer.scale;
        const Vec3 wanted = transfer.turn * flattened(hips) * transfer.travel +
                            kUp * (transfer.target_ground + ankle_height(transfer.target_feet) + above_ankles);
        to.seek(from.first() + lane);
        to.move_to(body, posed[body].position(lane) + wanted - between_thighs(posed, transfer.target.rig, lane));
    }
}

std::optional<double> lift_scale_of(const Character& source, const Character& target) {
    return has_stubs(source) && !has_stubs(target) ? std::optional(target.height / source.height) : std::nullopt;
}

void hold_down(const Transfer& transfer, double lift_scale, Pose& from, PoseEditor& to) {
    const auto lower_ankle = [](Pose& pose, const Rig& rig) {
        return std::min(pose.position(rig.sides[0].foot).y, pose.position(rig.sides[1].foot).y);
    };
    const Character& source = transfer.source;
    const double ankle = lower_ankle(from, source.rig);
    const double lift = (ankle - transfer.source_ground - ankle_height(transfer.source_feet)) * lift_scale;
    const double excess =
        lower_ankle(to, transfer.target.rig) - transfer.target_ground - ankle_height(transfer.target_feet) - lift;
    const double stands = on_feet_share(source, between_thighs(from, source.rig).y, ankle);
    const int body = body_joint(transfer.target);
    to.move_to(body, to.position(body) - kUp * (std::max(excess, 0.0) * stands));
}

}  // namespace rigbake
