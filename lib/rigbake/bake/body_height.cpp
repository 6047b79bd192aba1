#include "rigbake/bake/body_height.hpp"

#include "rigbake/analyse/gait.hpp"
#include "rigbake/anim/pose.hpp"
#include "rigbake/body/body_joint.hpp"

namespace rigbake {
namespace {

// In legs.
constexpr double kStillLegs = 1e-4;      ///< Hips whose height varies less have no keys for it.
constexpr double kLeastLiftLegs = 0.02;  ///< Feet that rise together by less are planted as they are.
constexpr double kOffFloorLegs = 0.12;   ///< Soles that come no nearer to a known floor are meant to be in the air.
constexpr double kFleshLegs = 0.05;      ///< Under a knee, a wrist or a hip.

bool keeps_height(const Character& character, const Clip& clip, int body, int first) {
    Pose pose(character.skeleton, clip);
    pose.seek(first);
    const double height = pose.position(body).y;
    for (int f = first + 1; f < clip.frames; ++f) {
        pose.seek(f);
        if (std::abs(pose.position(body).y - height) > kStillLegs * character.leg_length) return false;
    }
    return true;
}

/// The height of the body's lowest part on each frame from `first` on.
std::vector<double> lowest_parts(const Character& character, const Clip& clip, int first) {
    const std::vector<FootMotion> feet = read_feet(character, clip, {first, clip.frames - 1});
    Pose pose(character.skeleton, clip);
    std::vector<double> lows;
    for (int f = first; f < clip.frames; ++f) {
        double low = 1e30;
        for (const FootMotion& foot : feet) low = std::min(low, lowest_height(foot.shape, foot.poses[f - first]));
        pose.seek(f);
        for (const Side& side : character.rig.sides) {
            for (const int joint : {side.upper_leg, side.lower_leg, side.upper_arm, side.hand}) {
                if (joint != kNoJoint) low = std::min(low, pose.position(joint).y - kFleshLegs * character.leg_length);
            }
        }
        lows.push_back(low);
    }
    return lows;
}

}  // namespace

bool take_height_from_feet(const Character& character, Clip& clip) {
    constexpr double kSmoothingS = 0.04;
    const Rig& rig = character.rig;
    const int body = body_joint(character);
    // Feet that hang from controls were keyed where they are.
    const auto has_own_feet = [&](const Side& side) { return is_ancestor(character.skeleton, body, side.foot); };
    if (!rig.has_legs() || rig.quadruped || clip.frames < 3 || !std::ranges::all_of(rig.sides, has_own_feet) ||
        !keeps_height(character, clip, body, 1))
        return false;
    const double leg = character.leg_length;
    const int first = read_timeline(character, clip).first;
    std::vector<double> lows = lowest_parts(character, clip, first);
    PoseEditor pose(character.skeleton, clip);
    pose.seek(first);
    const double hips = pose.position(body).y;
    const auto upright = std::ranges::count_if(lows, [&](double low) { return hips - low > leg / 2; });
    const auto [lowest, highest] = std::ranges::minmax(lows);
    const bool is_in_air = character.ground && lowest > *character.ground + kOffFloorLegs * leg;
    if (3 * upright < std::ssize(lows) || highest - lowest < kLeastLiftLegs * leg || is_in_air) return false;
    lows = smooth_keeping_slope(lows, kSmoothingS * clip.fps);
    for (int f = first; f < clip.frames; ++f) {
        pose.seek(f);
        pose.move_to(body, pose.position(body) + kUp * (character.ground.value_or(0) - lows[f - first]));
    }
    return true;
}

bool lift_out_of_floor(const Character& character, Clip& clip) {
    constexpr int kSamples = 8;
    const Skeleton& skeleton = character.skeleton;
    const int body = body_joint(character);
    if (!character.rig.has_legs() || body == kNoJoint || character.file_hierarchy) return false;
    const double floor = character.ground.value_or(0);
    PoseEditor pose(skeleton, clip);
    int sunk = 0;
    for (int i = 0; i < kSamples; ++i) {
        pose.seek(i * clip.frames / kSamples);
        const double knee = std::min(pose.position(character.rig.sides[0].lower_leg).y,
                                     pose.position(character.rig.sides[1].lower_leg).y);
        sunk += knee < floor - kFleshLegs * character.leg_length ? 1 : 0;
    }
    if (2 * sunk <= kSamples) return false;
    const Timeline timeline = read_timeline(character, clip);
    if (read_gait(character, clip, timeline).has_contacts()) return false;
    const double rise = floor - std::ranges::min(lowest_parts(character, clip, timeline.first));
    for (int f = 0; f < clip.frames; ++f) {
        pose.seek(f);
        pose.move_to(body, pose.position(body) + kUp * rise);
    }
    return true;
}

bool bring_down_to_floor(const Character& character, Clip& clip) {
    constexpr int kSamples = 16;
    constexpr double kWellAboveLegs = 0.3;
    constexpr double kDownShare = 0.2;  // Of the frames.
    const Rig& rig = character.rig;
    const int body = body_joint(character);
    if (!rig.has_legs() || body == kNoJoint || character.file_hierarchy) return false;
    const double leg = character.leg_length;
    PoseEditor pose(character.skeleton, clip);
    int aloft = 0;
    int upright = 0;
    for (int i = 0; i < kSamples; ++i) {
        pose.seek(i * clip.frames / kSamples);
        const double ankle = std::min(pose.position(rig.sides[0].foot).y, pose.position(rig.sides[1].foot).y);
        aloft += ankle > kWellAboveLegs * leg ? 1 : 0;
        upright += pose.position(body).y - ankle > leg / 2 ? 1 : 0;
    }
    // The first frame may be for calibration.
    if (aloft < kSamples - 1 || 2 * upright <= kSamples) return false;
    const Timeline timeline = read_timeline(character, clip);
    if (read_gait(character, clip, timeline).has_contacts()) return false;
    const double drop = percentile(lowest_parts(character, clip, timeline.first), kDownShare);
    for (int f = timeline.first; f < clip.frames; ++f) {
        pose.seek(f);
        pose.move_to(body, pose.position(body) - kUp * drop);
    }
    return true;
}

}  // namespace rigbake
