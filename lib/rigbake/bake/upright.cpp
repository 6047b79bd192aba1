#include "rigbake/bake/upright.hpp"

#include "rigbake/anim/pose.hpp"
#include "rigbake/body/roles/detect.hpp"

namespace rigbake {
namespace {

/// Legs within this of an axis stand along it.
constexpr double kStandingLean = 45 * kDegree;
/// The share of the frames on which they must.
constexpr double kStandingShare = 0.7;

Vec3 nearest_axis(const Vec3& v) {
    const Vec3 size = glm::abs(v);
    const int axis = size.y >= std::max(size.x, size.z) ? 1 : (size.z >= size.x ? 2 : 0);
    Vec3 result(0);
    result[axis] = v[axis] < 0 ? -1 : 1;
    return result;
}

struct LegSample {
    Vec3 feet{0};
    Vec3 up{0};  ///< From there to the thighs.
};

std::vector<LegSample> sample_legs(const Asset& asset, const Rig& rig) {
    constexpr std::size_t kMostClips = 8;
    std::vector<LegSample> samples;
    const auto& [left, right] = rig.sides;
    for (std::size_t i = 0; i < asset.clips.size(); i += asset.clips.size() / kMostClips + 1) {
        const Clip& clip = asset.clips[i];
        Pose pose(asset.skeleton, clip);
        for (int frame = 0; frame < clip.frames; frame += clip.frames / 32 + 1) {
            pose.seek(frame);
            const Vec3 feet = (pose.position(left.foot) + pose.position(right.foot)) / 2.0;
            samples.push_back({feet, (pose.position(left.upper_leg) + pose.position(right.upper_leg)) / 2.0 - feet});
        }
    }
    return samples;
}

}  // namespace

bool stand_upright(Asset& asset, Notes& notes) {
    const std::vector<Affine> rest = rest_world(asset.skeleton);
    const Rig rig = find_limbs({asset.skeleton, rest, asset.clips, {}, {}});
    if (!rig.has_legs()) return false;
    std::vector<LegSample> samples = sample_legs(asset, rig);
    const Vec3 feet_at_rest = middle_of(rest, rig, &Side::foot);
    const LegSample at_rest{feet_at_rest, middle_of(rest, rig, &Side::upper_leg) - feet_at_rest};
    if (samples.empty()) samples.push_back(at_rest);
    const auto count = static_cast<double>(samples.size());
    LegSample mean;
    for (const LegSample& sample : samples) mean = {mean.feet + sample.feet / count, mean.up + sample.up / count};
    const Vec3 up = nearest_axis(mean.up);
    const auto stands = [&](const LegSample& sample) { return angle_between(sample.up, up) < kStandingLean; };
    if (up == kUp || static_cast<double>(std::ranges::count_if(samples, stands)) < kStandingShare * count) return false;

    // A sleeper's legs point along an axis too, but the floor is beside them and not under the feet.
    const auto is_at_zero = [&](const Vec3& axis) {
        return std::abs(glm::dot(mean.feet, axis)) < 0.35 * glm::length(mean.up);
    };
    const bool is_capture = asset.format == Format::bvh;
    if (is_capture ? up != -kUp && !is_at_zero(up) && (is_at_zero(kUp) || mean.feet.y > 0)
                   : !stands(at_rest) || !is_at_zero(up))
        return false;

    const Quat turn = up == -kUp ? rotation_about(kLeft, kPi) : shortest_arc(up, kUp);
    for (int j = 0; j < asset.skeleton.size(); ++j) {
        Transform& top = asset.skeleton.joints[j].rest;
        if (asset.skeleton[j].parent != kNoJoint) continue;
        if (!is_capture || stands(at_rest)) top = {turn * top.translation, turn * top.rotation, top.scale};
        for (Clip& clip : asset.clips) {
            for (Vec3f& translation : clip.tracks[j].translation.values) translation = turn * Vec3(translation);
            for (Quatf& rotation : clip.tracks[j].rotation.values) rotation = Quatf(turn * Quat(rotation));
        }
    }
    notes.note("as read, its legs show that it does not stand along +Y, so it is turned upright{}",
               is_capture ? "; source.up overrides that" : "");
    return true;
}

}  // namespace rigbake
