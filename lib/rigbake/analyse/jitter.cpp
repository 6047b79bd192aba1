#include "rigbake/analyse/jitter.hpp"

namespace rigbake {
namespace {

/// Whether noise hides a foot's rests. Noise reverses the foot's acceleration on most frames, which no stride does. Its
/// size is read from fourth differences, which leave little of real motion and about eight times white noise.
bool jitters(const Gait& gait, const FootMotion& foot) {
    constexpr double kHidingSpeed = 0.04;  // Metres a second: a fifth of what a resting foot may have.
    constexpr double kCalmShare = 0.2;
    constexpr double kReversingShare = 0.45;
    constexpr int kMostSamples = 500;
    const int step = gait.frames_in(1.0 / 30);
    std::vector<double> sizes;
    int reversals = 0;
    for (int i = 2 * step; i + 2 * step < gait.size(); i += gait.size() / kMostSamples + 1) {
        const auto at = [&](int k) { return foot.poses[i + k * step].ball; };
        const auto acceleration = [&](int k) { return at(k - 1) + at(k + 1) - 2.0 * at(k); };
        sizes.push_back(glm::length(acceleration(-1) + acceleration(1) - 2.0 * acceleration(0)));
        reversals += glm::dot(acceleration(0), acceleration(1)) < 0 ? 1 : 0;
    }
    if (reversals <= kReversingShare * static_cast<double>(sizes.size())) return false;
    return percentile(std::move(sizes), kCalmShare) / 8 * gait.fps / step > kHidingSpeed * gait.scale;
}

template <int kComponents, class T>
void filter_member(std::vector<FootPose>& poses, T FootPose::*member, double half_width) {
    std::vector<double> values(poses.size());
    for (int c = 0; c < kComponents; ++c) {
        for (std::size_t i = 0; i < poses.size(); ++i) values[i] = (poses[i].*member)[c];
        const std::vector<double> smooth = smooth_keeping_slope(values, half_width);
        for (std::size_t i = 0; i < poses.size(); ++i) (poses[i].*member)[c] = smooth[i];
    }
}

int planted_poses(const Gait& gait) {
    int count = 0;
    for (const FootMotion& foot : gait.feet) {
        for (const Run& contact : foot.contacts) count += contact.length();
    }
    return count;
}

}  // namespace

std::optional<Gait> without_jitter(const Gait& gait) {
    constexpr double kHalfWidthS = 0.06;  // Shorter than a runner's contact.
    if (!std::ranges::all_of(gait.feet, [&](const FootMotion& foot) { return jitters(gait, foot); }))
        return std::nullopt;
    Gait filtered = gait;
    for (FootMotion& foot : filtered.feet) {
        std::vector<FootPose>& poses = foot.poses;
        for (const auto point : {&FootPose::hip, &FootPose::ankle, &FootPose::ball})
            filter_member<3>(poses, point, kHalfWidthS * gait.fps);
        for (const auto turn : {&FootPose::foot, &FootPose::toes}) {
            for (std::size_t i = 1; i < poses.size(); ++i) {
                if (glm::dot(poses[i - 1].*turn, poses[i].*turn) < 0) poses[i].*turn = -(poses[i].*turn);
            }
            filter_member<4>(poses, turn, kHalfWidthS * gait.fps);
            for (FootPose& pose : poses) pose.*turn = glm::normalize(pose.*turn);
        }
        for (FootPose& pose : poses) pose.sole_depth.reset();
        measure_sole_depths(foot);
    }
    return filtered;
}

bool shows_more_contact(const Gait& gait, const Gait& other) {
    constexpr double kClearlyMore = 1.15;
    return planted_poses(gait) > kClearlyMore * planted_poses(other);
}

}  // namespace rigbake
