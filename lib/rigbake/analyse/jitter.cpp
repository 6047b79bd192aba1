#include "rigbake/analyse/jitter.hpp"

namespace rigbake {
namespace {

/// The speed, for a standard leg, that noise alone gives a foot on its calmer frames. Fourth differences leave little
/// of real motion, and those of white noise are about eight times its size.
double jitter_speed(const Gait& gait, const FootMotion& foot) {
    constexpr double kCalmShare = 0.2;
    constexpr int kMostSamples = 500;
    const int step = gait.frames_in(1.0 / 30);
    std::vector<double> sizes;
    for (int i = 2 * step; i + 2 * step < gait.size(); i += gait.size() / kMostSamples + 1) {
        const auto at = [&](int k) { return foot.poses[i + k * step].ball; };
        sizes.push_back(glm::length(at(-2) + at(2) - 4.0 * (at(-1) + at(1)) + 6.0 * at(0)));
    }
    return percentile(std::move(sizes), kCalmShare) / 8 * gait.fps / step / gait.scale;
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
    constexpr double kHidingSpeed = 0.04;  // Metres a second: a fifth of what a resting foot may have.
    constexpr double kHalfWidthS = 0.06;   // Shorter than a runner's contact.
    // A cycle that closes was keyed or cleaned, however sharply its feet move.
    if (gait.loops ||
        std::ranges::any_of(gait.feet, [&](const FootMotion& foot) { return jitter_speed(gait, foot) < kHidingSpeed; }))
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
