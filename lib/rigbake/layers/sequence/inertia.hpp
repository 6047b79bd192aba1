#pragma once

#include <span>

#include "rigbake/layers/edit/change.hpp"

namespace rigbake {

// Inertialisation: after a join only the new motion plays, with an offset that starts as all that the old one differed
// by, in pose and in velocity, and dies away.

struct Inertia {
    Vec3 gap{0};
    Vec3 drift{0};                     ///< The gap's growth in a frame.
    double most_overshoot = HUGE_VAL;  ///< The drift dies sooner if it would carry the offset further than this.

    /// What is left `frame` frames into a blend of `frames`.
    [[nodiscard]] Vec3 after(int frame, int frames) const {
        constexpr double kPeakShare = 4.0 / 27;  // Of the way that it would drift in all that time.
        const double drifts = std::min<double>(frames, most_overshoot / (kPeakShare * glm::length(drift)));
        const double left = std::max(1 - frame / drifts, 0.0);
        return gap * (1 - smooth_step(1.0 * frame / frames)) + drift * (std::max(frame, 0) * left * left);
    }
};

/// The last of `before` and the first of `after` are of the same moment. Each has at least two values.
template <class T>
[[nodiscard]] Inertia inertia_between(std::span<const T> before, std::span<const T> after) {
    const std::size_t last = before.size() - 1;
    const Vec3 arriving = change_between(before[last - 1], before[last]);
    const Vec3 gap = change_between(after[0], before[last]);
    const Vec3 drift = change_between(after[1], changed_by(before[last], arriving)) - gap;
    // A change of velocity that the motion makes on the frames beside the join is no fault of the join.
    double usual = 0;
    if (last > 1) usual = glm::distance(arriving, change_between(before[last - 2], before[last - 1]));
    if (after.size() > 2)
        usual = std::max(usual, glm::distance(change_between(after[0], after[1]), change_between(after[1], after[2])));
    // A sprinter's knee would otherwise swing on past its range.
    constexpr double kMostOvershoot = std::is_same_v<T, Quat> ? 15 * kDegree : HUGE_VAL;
    return {gap, unit_or(drift, Vec3(0)) * std::max(glm::length(drift) - usual, 0.0), kMostOvershoot};
}

}  // namespace rigbake
