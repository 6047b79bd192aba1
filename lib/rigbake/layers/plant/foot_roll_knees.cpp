#include "rigbake/layers/plant/foot_roll_knees.hpp"

namespace rigbake {
namespace {

constexpr double kSnapS = 1.0 / 30;

/// Each pose's knee bend, as if thigh and shin were of one length. `extension(i)` is its distance from hip to ankle.
template <class Extension>
std::vector<double> knee_bends(const std::vector<FootPose>& poses, Extension extension) {
    std::vector<double> bends(poses.size());
    for (std::size_t i = 0; i < poses.size(); ++i) {
        const double distance = extension(i);
        const double length = poses[i].leg_length;
        bends[i] = 2 * arc_tangent(std::sqrt(std::max(length * length - distance * distance, 0.0)), distance);
    }
    return bends;
}

/// How sharply the bend changes course at `i`, over `stride` frames. It is positive where the knee is straightest.
double snap_at(const std::vector<double>& bends, int i, int stride) {
    return bends[i - stride] - 2 * bends[i] + bends[i + stride];
}

}  // namespace

double needed_drop(const Vec3& hip, const Vec3& ankle, double reach, const Vec3& down) {
    const Vec3 leg = ankle - hip;
    if (glm::length(leg) <= reach * (1 + 1e-6)) return 0;
    const Vec3 across = reject(leg, down);
    return std::max(glm::dot(leg, down) - std::sqrt(std::max(reach * reach - glm::dot(across, across), 0.0)), 0.0);
}

double sharpest_snap(const Gait& gait) {
    const int stride = gait.frames_in(kSnapS);
    double sharpest = 0;
    for (const FootMotion& foot : gait.feet) {
        const std::vector<double> bends = knee_bends(
            foot.poses, [&](std::size_t i) { return glm::distance(foot.poses[i].hip, foot.poses[i].ankle); });
        for (int i = stride; i + stride < gait.size(); ++i)
            sharpest = std::max(sharpest, std::abs(snap_at(bends, i, stride)));
    }
    return sharpest;
}

void soften_snaps(const Gait& gait, const std::array<std::vector<double>, 2>& reach, const Vec3& down, double allowed,
                  std::vector<double>& drop) {
    const int stride = gait.frames_in(kSnapS);
    for (int pass = 0; pass < 6; ++pass) {
        std::vector<double> more(gait.size(), 0);
        for (int s = 0; s < 2; ++s) {
            const std::vector<FootPose>& poses = gait.feet[s].poses;
            const auto hip = [&](std::size_t i) { return poses[i].hip + down * drop[i]; };
            const std::vector<double> bends = knee_bends(
                poses, [&](std::size_t i) { return std::min(glm::distance(hip(i), poses[i].ankle), reach[s][i]); });
            for (int i = stride; i + stride < gait.size(); ++i) {
                const double snap = snap_at(bends, i, stride);
                if (std::abs(snap) <= allowed) continue;
                const int at = snap > 0 ? i : (bends[i - stride] < bends[i + stride] ? i - stride : i + stride);
                if (bends[at] > 45 * kDegree) continue;  // Here the hips' height has too little say.
                const double wanted = poses[at].leg_length * std::cos((bends[at] + std::abs(snap) - allowed) / 2);
                more[at] = std::max(more[at], std::min(needed_drop(hip(at), poses[at].ankle, wanted, down),
                                                       0.01 * poses[at].leg_length));
            }
        }
        if (*std::max_element(more.begin(), more.end()) < 2e-4 * gait.scale) return;
        more = upper_envelope(more, stride);
        for (int i = 0; i < gait.size(); ++i) drop[i] += more[i];
    }
}

}  // namespace rigbake
