#include "rigbake/layers/plant/swing.hpp"

#include "rigbake/analyse/footfalls.hpp"

namespace rigbake {
namespace {

/// Lengths are for a standard leg.
struct SwingRules {
    double take_off_slope = 0.5;  ///< A sole rises this much for each metre that it first moves.
    double most_kept = 0.04;      ///< A source's swing that was higher than this was in no danger of the ground.
    double slow_share = 0.4;      ///< Of its clearance: what a foot needs that only creeps,
    double full_speed = 0.5;      ///< rising to all of it at this speed.
    double arc_s = 0.08;          ///< A lift starts twice this long before it is needed.
    double most_toe_bend = 60 * kDegree;
    double fastest_toe_turn = 200 * kDegree;  ///< A second.
    double negligible = 2e-5;
};
constexpr SwingRules kSwing;

/// For each pose: by how much the sole may seem to be under the floor, with nothing wrong. Metres.
std::vector<double> sole_allowances(const Gait& gait, const FootMotion& foot) {
    std::vector<double> allowances(gait.size(), 0);
    for (std::size_t k = 0; k < foot.contacts.size(); ++k) {
        if (!outranks_sole(gait, foot, foot.contacts[k])) continue;
        std::fill(allowances.begin() + swing_before(foot, k).first,
                  allowances.begin() + swing_before(foot, k + 1).last + 1, 2 * kSoleGuessM * gait.scale);
    }
    return allowances;
}

/// Bends up toes whose tip is under the floor.
void bend_toes_clear(const Gait& gait, const std::vector<double>& allowances, FootMotion& foot) {
    std::vector<double> bend(gait.size(), 0);
    bool needed = false;
    for (std::size_t k = 0; k <= foot.contacts.size(); ++k) {
        const Run swing = swing_before(foot, k);
        for (int i = swing.first + (k > 0 ? 1 : 0); i <= swing.last - (k < foot.contacts.size() ? 1 : 0); ++i) {
            const FootPose& pose = foot.poses[i];
            const double length = glm::length(foot.shape.tip) * pose.size;
            if (allowances[i] > 0 || pose.ball.y > length || length <= 0 ||
                pivot_point(foot.shape, pose, Pivot::tip).y > -kSwing.negligible * gait.scale)
                continue;
            const double touching =
                std::asin(std::clamp(-pose.ball.y / length, -1.0, 0.0)) - elevation_of(foot.shape.tip);
            const double most = std::min({touching, 0.0, pitch_of(pose.foot) + kSwing.most_toe_bend});
            bend[i] = std::max(most - pitch_of(pose.toes), 0.0);
            needed = true;
        }
    }
    if (!needed) return;
    limit_rate(bend, kSwing.fastest_toe_turn / gait.fps);
    for (int i = 0; i < gait.size(); ++i) pitch_toes(foot.poses[i], bend[i]);
}

}  // namespace

std::vector<double> swing_clearances(const FootRoll& settings, const Gait& gait, const FootMotion& foot) {
    std::vector<double> clearances(gait.size(), 0);
    std::vector<double> way;
    for (std::size_t k = 0; !foot.contacts.empty() && k <= foot.contacts.size(); ++k) {
        const Run poses = swing_before(foot, k);
        const Swing& swing = k < foot.contacts.size() ? foot.contacts[k].before : foot.contacts[k - 1].after;
        // A clip's own swings keep their shape anyway; a source's is carried as its least height.
        const double kept = gait.carried ? std::min(swing.clearance_legs * kStandardLegM, kSwing.most_kept) : 0;
        const double clearance = std::max(settings.clearance_m, kept) * gait.scale;
        if (swing.slides || clearance <= 0) continue;
        way.assign(1, 0);
        for (int i = poses.first; i < poses.last; ++i) way.push_back(way.back() + glm::length(slip_at(foot, i)));
        for (int i = poses.first; i <= poses.last; ++i) {
            const double gone = way[i - poses.first];
            const double distance = std::min(k > 0 ? gone : 1e30, k < foot.contacts.size() ? way.back() - gone : 1e30);
            const int before = std::max(i - poses.first - 1, 0);
            const int after = std::min(i - poses.first + 1, poses.length() - 1);
            const double speed = (way[after] - way[before]) * gait.fps / std::max(after - before, 1) / gait.scale;
            const double share = blend(kSwing.slow_share, 1.0, smooth_step(speed / kSwing.full_speed));
            // A parabola that leaves the ground at the take-off slope, and levels out at the clearance.
            const double left = std::max(1 - distance * kSwing.take_off_slope / (2 * clearance), 0.0);
            clearances[i] = share * clearance * (1 - left * left) *
                            standing_share(foot.poses[i], lowest_height(foot.shape, foot.poses[i]));
        }
    }
    return clearances;
}

void lift_swings(const Gait& gait, const std::vector<double>& deficits, const Vec3& up, FootMotion& foot) {
    if (*std::max_element(deficits.begin(), deficits.end()) <= kSwing.negligible * gait.scale) return;
    const std::vector<double> arc = upper_envelope(deficits, gait.frames_in(kSwing.arc_s));
    const std::vector<double> near = nearness(gait, foot.contacts, 2 * kSwing.arc_s);
    for (int i = 0; i < gait.size(); ++i) move_foot(foot.poses[i], up * std::max(arc[i] * (1 - near[i]), deficits[i]));
}

void clear_swings(const FootRoll& settings, const Gait& gait, FootMotion& foot) {
    const std::vector<double> allowances = sole_allowances(gait, foot);
    if (foot.shape.has_toes) bend_toes_clear(gait, allowances, foot);
    measure_sole_depths(foot);
    std::vector<double> deficits = swing_clearances(settings, gait, foot);
    for (int i = 0; i < gait.size(); ++i) {
        const double height = lowest_height(foot.shape, foot.poses[i]);
        deficits[i] = std::max(deficits[i] - height - allowances[i], 0.0);
    }
    lift_swings(gait, deficits, kUp, foot);
}

}  // namespace rigbake
