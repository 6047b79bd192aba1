#include "rigbake/analyse/planted.hpp"

namespace rigbake {
namespace {

// For a standard leg.
constexpr double kSlipSpeed = 0.004;
constexpr double kOffGroundM = 0.001;
/// Where a contact starts and ends is this uncertain.
constexpr double kEdgeS = 0.07;
/// A found contact can take in a slow lift-off or a tiny step. The foot then rises this much, which a slip does not.
constexpr double kLiftM = 0.003;
constexpr double kMostLiftedShare = 0.05;

/// The step from pose `i` to the next. A pivot that is misplaced moves as the foot turns, which is allowed for.
bool holds_its_place(const Gait& gait, const FootMotion& foot, int i, double doubt_m) {
    const FootPose& from = foot.poses[i];
    const FootPose& to = foot.poses[i + 1];
    double slip = 1e30;
    for (const Pivot pivot : {Pivot::heel, Pivot::ball, Pivot::tip})
        slip = std::min(
            slip, glm::length(flattened(pivot_point(foot.shape, to, pivot) - pivot_point(foot.shape, from, pivot))));
    const double turn = std::max(angle_between(from.foot, to.foot), angle_between(from.toes, to.toes));
    const double tilt = std::min(angle_between(from.foot * kUp, kUp) + 0.1, 1.0);
    return slip / gait.scale < kSlipSpeed * (gait.times[i + 1] - gait.times[i]) + doubt_m * turn &&
           std::abs(lowest_height(foot.shape, from)) / gait.scale < kOffGroundM + doubt_m * tilt;
}

bool lifts(const Gait& gait, const FootMotion& foot, Run steps) {
    const auto height = [&](int i) { return lowest_height(foot.shape, foot.poses[i]) / gait.scale; };
    const double floor = std::min(height(steps.first), height(steps.last + 1));
    for (int i = steps.first; i <= steps.last + 1; ++i) {
        if (height(i) > floor + kLiftM) return true;
    }
    return false;
}

}  // namespace

bool is_already_planted(const Gait& gait, const GaitHints& hints, double doubt_m) {
    const auto moves_body = [&](double rise) { return std::abs(rise) > kOffGroundM * gait.scale; };
    if (std::any_of(gait.hips_rise.begin(), gait.hips_rise.end(), moves_body)) return false;
    // Among steps, a brief touch is not judged. In a run there is nothing else.
    const auto is_step = [&](const Run& contact) { return contact.length() > 0.1 * gait.fps + 1; };
    const bool has_steps = std::any_of(gait.contacts[0].begin(), gait.contacts[0].end(), is_step) ||
                           std::any_of(gait.contacts[1].begin(), gait.contacts[1].end(), is_step);
    int judged = 0;
    int lifted = 0;
    for (int s = 0; s < 2; ++s) {
        const FootMotion& foot = gait.feet[s];
        for (const Run& contact : gait.contacts[s]) {
            if (has_steps && !is_step(contact)) continue;
            const int edge = std::min(gait.frames_in(kEdgeS), (contact.length() - 2) / 3);
            const Run sure{contact.first + edge, contact.last - edge - 1};
            judged += sure.length();
            const auto moves = [&](int i) { return !holds_its_place(gait, foot, i, doubt_m); };
            for (const Run& moving : find_runs({contact.first, contact.last - 1}, moves)) {
                const Run inside{std::max(moving.first, sure.first), std::min(moving.last, sure.last)};
                if (inside.length() <= 0) continue;
                if (hints.contacts[s] || !lifts(gait, foot, moving)) return false;
                lifted += inside.length();
            }
        }
        for (const FootPose& pose : foot.poses) {
            if (lowest_height(foot.shape, pose) / gait.scale < -kOffGroundM - doubt_m) return false;
        }
    }
    return judged > 0 && lifted <= kMostLiftedShare * judged;
}

}  // namespace rigbake
