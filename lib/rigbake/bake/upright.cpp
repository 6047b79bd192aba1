#include "rigbake/bake/upright.hpp"

#include "rigbake/body/clip_samples.hpp"
#include "rigbake/body/roles/detect.hpp"

namespace rigbake {
namespace {

/// Legs within this of an axis stand along it.
constexpr double kStandingLean = 45 * kDegree;
/// A sole within this of facing along it is flat. A swimmer's and a flier's toes are pointed.
constexpr double kFlatSole = 30 * kDegree;
/// The share of the frames on which legs must stand.
constexpr double kStandingShare = 0.7;
/// The least height of the hips on a bed, in legs.
constexpr double kBedHeight = 0.3;
constexpr int kStanceSamples = 64;

Vec3 nearest_axis(const Vec3& v) {
    const Vec3 size = glm::abs(v);
    const int axis = size.y >= std::max(size.x, size.z) ? 1 : (size.z >= size.x ? 2 : 0);
    Vec3 result(0);
    result[axis] = v[axis] < 0 ? -1 : 1;
    return result;
}

/// One frame, in the world.
struct LegSample {
    Vec3 feet{0};
    Vec3 up{0};          ///< From there to the thighs.
    Vec3 sole{0};        ///< The upward normal of the foot that is farther from the thighs.
    bool rests = false;  ///< On the plane y = 0: by some part, with the hips above it.
};

double lowest_bone(Pose& pose, int top) {
    double lowest = pose.position(top).y;
    for (int j = top + 1; j < pose.skeleton().size(); ++j) {
        if (is_ancestor(pose.skeleton(), top, j)) lowest = std::min(lowest, pose.position(j).y);
    }
    return lowest;
}

std::vector<LegSample> sample_legs(const Asset& asset, const Rig& rig, const std::vector<Affine>& rest,
                                   const Vec3& rest_up, bool finds_rests) {
    std::vector<LegSample> samples;
    const Side& left = rig.sides[0];
    const Side& right = rig.sides[1];
    const int body = common_ancestor(asset.skeleton, left.upper_leg, rig.head != kNoJoint ? rig.head : right.upper_leg);
    const double leg = glm::distance(rest[left.upper_leg].position, rest[left.foot].position);
    sample_clips(asset.skeleton, asset.clips, kStanceSamples, [&](Pose& pose) {
        const Vec3 feet = (pose.position(left.foot) + pose.position(right.foot)) / 2.0;
        const Vec3 thighs = (pose.position(left.upper_leg) + pose.position(right.upper_leg)) / 2.0;
        LegSample& sample = samples.emplace_back(LegSample{feet, thighs - feet});
        const int foot = glm::dot(pose.position(left.foot) - feet, sample.up) < 0 ? left.foot : right.foot;
        sample.sole = pose.rotation(foot) * glm::conjugate(orientation(rest[foot].basis)) * rest_up;
        if (finds_rests && body != kNoJoint)
            sample.rests = thighs.y > 0.04 * leg && std::abs(lowest_bone(pose, body)) < 0.25 * leg;
    });
    return samples;
}

/// A camera is seldom level. If the legs and the soles agree that it is not, they show the true up roughly. The way
/// that the feet travel shows it better, in that one direction.
Vec3 levelled(const Vec3& axis, const std::vector<LegSample>& samples, const LegSample& mean) {
    constexpr double kLeastTilt = 7 * kDegree;
    constexpr double kLeastSlope = 0.02;
    constexpr double kSteepestSlope = 0.2;  // More may be stairs.
    constexpr double kLeastSpreadLegs = 0.3;
    const Vec3 shown = unit_or(unit_or(mean.up, axis) + unit_or(mean.sole, axis), axis);
    const double tilt = angle_between(shown, axis);
    const Vec3 up = tilt > kLeastTilt && angle_between(mean.up, mean.sole) < tilt ? shown : axis;
    Vec3 rise(0);
    double spread = 0;
    for (const LegSample& sample : samples) {
        const Vec3 along = reject(sample.feet - mean.feet, up);
        rise += along * glm::dot(sample.feet - mean.feet, up);
        spread += glm::dot(along, along);
    }
    if (spread <= static_cast<double>(samples.size()) * std::pow(kLeastSpreadLegs * glm::length(mean.up), 2)) return up;
    const double slope = glm::length(rise) / spread;
    const Vec3 normal = glm::normalize(up - rise / spread);
    // On stairs the legs stay upright, and under a tilted camera they lean with the floor.
    const bool is_stairs = slope > kSteepestSlope && angle_between(mean.up, normal) > angle_between(mean.up, up);
    return !is_stairs && (slope > kLeastSlope || up != axis) ? normal : up;
}

void turn_scene(Asset& asset, const Quat& of_clips, const Quat& of_rest) {
    for (int j = 0; j < asset.skeleton.size(); ++j) {
        if (asset.skeleton[j].parent != kNoJoint) continue;
        Transform& top = asset.skeleton.joints[j].rest;
        for (Clip& clip : asset.clips) {
            Track& track = clip.tracks[j];
            if (of_rest != of_clips && !asset.skeleton[j].has_mesh) {
                if (track.translation.values.empty()) track.translation.values = {Vec3f(top.translation)};
                if (track.rotation.values.empty()) track.rotation.values = {Quatf(top.rotation)};
            }
            for (Vec3f& translation : track.translation.values) translation = of_clips * Vec3(translation);
            for (Quatf& rotation : track.rotation.values) rotation = Quatf(of_clips * Quat(rotation));
        }
        top = {of_rest * top.translation, of_rest * top.rotation, top.scale};
    }
}

}  // namespace

bool stand_upright(Asset& asset, Notes& notes, const Rig* known) {
    const std::vector<Affine> rest = rest_world(asset.skeleton);
    const Rig rig = known != nullptr ? *known : find_limbs({asset.skeleton, rest, asset.clips, {}, {}});
    if (!rig.has_legs()) return false;
    const Vec3 feet_at_rest = middle_of(rest, rig, &Side::foot);
    const Vec3 leg_at_rest = middle_of(rest, rig, &Side::upper_leg) - feet_at_rest;
    const LegSample at_rest{feet_at_rest, leg_at_rest, nearest_axis(leg_at_rest)};
    std::vector<LegSample> samples = sample_legs(asset, rig, rest, at_rest.sole, false);
    if (samples.empty()) samples.push_back(at_rest);
    const auto count = static_cast<double>(samples.size());
    LegSample mean;
    for (const LegSample& sample : samples)
        mean = {mean.feet + sample.feet / count, mean.up + sample.up / count, mean.sole + sample.sole / count};
    const Vec3 up = nearest_axis(mean.up);
    const auto share = [&](auto holds) { return static_cast<double>(std::ranges::count_if(samples, holds)) / count; };
    const auto stands = [&](const LegSample& sample) { return angle_between(sample.up, up) < kStandingLean; };
    if (up == kUp || share(stands) < kStandingShare) return false;

    // A sleeper's legs point along an axis too, and a gymnast's, but they rest on the floor that the file declares.
    if (!asset.clips.empty()) samples = sample_legs(asset, rig, rest, at_rest.sole, true);
    const bool rests = share([](const LegSample& sample) { return sample.rests; }) >= kStandingShare;
    const bool is_flat =
        share([&](const LegSample& sample) { return angle_between(sample.sole, up) < kFlatSole; }) > 0.5;
    const auto is_at_zero = [&](const Vec3& axis) {
        return std::abs(glm::dot(mean.feet, axis)) < 0.35 * glm::length(mean.up);
    };
    const bool is_capture = has_no_axes(asset.format);
    const bool by_place = is_capture ? (up == -kUp ? !rests : is_at_zero(up) || (!is_at_zero(kUp) && mean.feet.y < 0))
                                     : stands(at_rest) && is_at_zero(up);
    // In a file whose nodes stand on its floor, one who stays well above that floor lies on a bed.
    const auto is_raised = [&](const LegSample& sample) {
        return (sample.feet + sample.up).y > kBedHeight * glm::length(leg_at_rest);
    };
    if (known != nullptr && !is_at_zero(up) && share(is_raised) == 1) return false;
    // Who lies down may well have the feet at zero, but with pointed toes stands on nothing there.
    if (is_capture && rests && !is_flat) return false;
    if (!by_place && (rests || !is_flat || asset.clips.empty())) return false;

    const Quat turn = up == -kUp ? rotation_about(kLeft, kPi) : shortest_arc(up, kUp);
    const Quat level = up == -kUp ? shortest_arc(turn * levelled(up, samples, mean), kUp) : kNoRotation;
    const bool rest_is_tilted =
        angle_between(level * turn * at_rest.up, kUp) < angle_between(turn * at_rest.up, kUp) / 2;
    turn_scene(asset, level * turn, stands(at_rest) ? (rest_is_tilted ? level * turn : turn) : kNoRotation);
    notes.note(
        "as read, its legs show that it does not stand along +Y, so it is turned upright; source.up overrides that");
    return true;
}

void lower_onto_floor(Asset& asset) {
    double at_rest = 1e30;
    for (const Affine& joint : rest_world(asset.skeleton)) at_rest = std::min(at_rest, joint.position.y);
    std::vector<double> lows;
    sample_clips(asset.skeleton, asset.clips, 2 * kStanceSamples,
                 [&](Pose& pose) { lows.push_back(lowest_bone(pose, 0)); });
    // A body is on the floor for much of most clips, and noise takes it under for a few frames.
    const auto drop = static_cast<float>(percentile(std::move(lows), 0.2) - at_rest);
    for (Clip& clip : asset.clips) {
        for (Vec3f& translation : clip.tracks[0].translation.values) translation.y -= drop;
    }
}

}  // namespace rigbake
